#include "go_asm.h"
#include "textflag.h"

// WEIGH sets d to the sums of the squares of the weighed differences between at
// and each of eight sketches.
#define WEIGH(sketches, at, weights, d) \
	VPSUBW   sketches, at, d \
	VPMULHW  weights, d, d   \
	VPMADDWD d, d, d

// APPEND appends at DI those of the eight indices from Y8 on whose bits are set in
// the byte in CX, and goes on by eight.
#define APPEND \
	VPMOVZXBD (R12)(CX*8), Y9 \
	VPADDD    Y8, Y9, Y9      \
	VMOVDQU   Y9, (DI)        \
	POPCNTL   CX, CX          \
	LEAQ      (DI)(CX*4), DI  \
	VPADDD    Y7, Y8, Y8

// func siftAVX2(x *grid, xy, z sketch, flat bool, runs []run, hits *uint32) int
TEXT ·siftAVX2(SB), NOSPLIT, $0-64
	MOVQ         runs_base+24(FP), R9
	MOVQ         runs_len+32(FP), R10
	MOVQ         hits+48(FP), DI
	TESTQ        R10, R10
	JZ           done
	MOVQ         x+0(FP), AX
	MOVL         xy+8(FP), CX
	VMOVD        CX, X0
	VPBROADCASTD X0, Y0
	MOVL         z+12(FP), CX
	VMOVD        CX, X1
	VPBROADCASTD X1, Y1
	VPBROADCASTD (grid_sketcher+sketcher_weight)(AX), Y2
	VPBROADCASTD (grid_sketcher+sketcher_weight+4)(AX), Y3
	MOVQ         grid_xy(AX), BX
	MOVQ         grid_z(AX), R8
	MOVL         $const_sketchLimit, AX
	VMOVD        AX, X6
	VPBROADCASTD X6, Y6
	MOVL         $8, AX
	VMOVD        AX, X7
	VPBROADCASTD X7, Y7
	MOVBLZX      flat+16(FP), R13
	LEAQ         ·setBits(SB), R12

run:
	MOVL         run_from(R9), SI
	MOVL         run_to(R9), DX
	SUBQ         SI, DX
	VPBROADCASTD run_from(R9), Y8

sixteen:
	WEIGH((BX)(SI*4), Y0, Y2, Y10)
	WEIGH(32(BX)(SI*4), Y0, Y2, Y11)
	TESTL  R13, R13
	JNZ    summed
	WEIGH((R8)(SI*4), Y1, Y3, Y12)
	WEIGH(32(R8)(SI*4), Y1, Y3, Y13)
	VPADDD Y12, Y10, Y10
	VPADDD Y13, Y11, Y11

summed:
	VPSUBD    Y6, Y10, Y10 // negative within the limit
	VPSUBD    Y6, Y11, Y11
	VMOVMSKPS Y10, AX
	VMOVMSKPS Y11, CX
	SHLL      $8, CX
	ORL       CX, AX
	MOVL      $16, CX
	CMPQ      DX, CX
	CMOVQLT   DX, CX
	BZHIL     CX, AX, AX   // drop those past the run's end
	MOVBLZX   AX, CX
	APPEND
	MOVBLZX   AH, CX
	APPEND
	ADDQ      $16, SI
	SUBQ      $16, DX
	JGT       sixteen
	ADDQ      $run__size, R9
	DECQ      R10
	JNZ       run

done:
	SUBQ hits+48(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

// The loops below are there twice, for probes that are inland and for the others.
// They take the macro that goes round the ends as a parameter: STAY or SHORTEST.
#define STAY(d, period)

// SHORTEST is Shortest for each difference in d. Y7 holds sign bits.
#define SHORTEST(d, period) \
	VANDNPD d, Y7, Y13              \
	VADDPD  Y13, Y13, Y13           \
	VCMPPD  $0x1e, period, Y13, Y13 \
	VANDPD  d, Y7, Y15              \
	VORPD   period, Y15, Y15        \
	VANDPD  Y13, Y15, Y15           \
	VSUBPD  Y15, d, d

// GATHER goes through the DX hits at R9, and keeps them at R14. It writes sightings
// at DI, R8 apart. R10 is −lead; a lead's vector runs into the sighting, so it goes
// first. R11 is self, and R12 is 1 if that is zero, which no entity|R12 then equals.
#define GATHER(ROUND, one, next) \
one: \
	MOVL         (R9), R13                          \
	MOVQ         R13, AX                            \
	IMULQ        BX, AX                             \
	ADDQ         SI, AX                             \
	MOVQ         Vec__size(AX), CX                  \
	MOVQ         CX, sighting_entity(DI)            \
	ORQ          R12, CX                            \
	CMPQ         CX, R11                            \
	JEQ          next                               \
	VMOVUPD      (AX)(R10*1), Y4                    \
	VMOVUPD      Y4, (DI)(R10*1)                    \
	VANDPD       (AX), Y2, Y4                       \
	VSUBPD       Y0, Y4, Y4                         \
	ROUND(Y4, Y1)                                   \
	VMOVUPD      Y4, (sighting_gap+gap_offset)(DI)  \
	VMULPD       Y4, Y4, Y4                         \
	VEXTRACTF128 $1, Y4, X5                         \
	VUNPCKHPD    X4, X4, X6                         \
	VADDSD       X6, X4, X4                         \
	VADDSD       X5, X4, X4                         \
	VMOVSD       X4, (sighting_gap+gap_squared)(DI) \
	VUCOMISD     X4, X3                             \
	JCS          next                               \
	MOVL         R13, (R14)                         \
	ADDQ         $4, R14                            \
	ADDQ         R8, DI                             \
next: \
	ADDQ         $4, R9                             \
	DECQ         DX                                 \
	JNZ          one

// func gatherAVX2(p *probe, hits []uint32, self uint64, lead uintptr, out *sighting, stride uintptr) int
TEXT ·gatherAVX2(SB), NOSPLIT, $0-72
	MOVQ        hits_base+8(FP), R14
	MOVQ        hits_len+16(FP), DX
	TESTQ       DX, DX
	JZ          done
	MOVQ        p+0(FP), R11
	MOVQ        (probe_sites+0)(R11), SI
	MOVQ        (probe_sites+8)(R11), BX
	VMOVSD      (probe_at+Vec_X)(R11), X0
	VMOVHPD     (probe_at+Vec_Y)(R11), X0, X0
	VMOVSD      (probe_at+Vec_Z)(R11), X1
	VINSERTF128 $1, X1, Y0, Y0
	MOVQ        probe_metric(R11), AX
	VMOVUPD     Metric_period(AX), Y1
	VMOVSD      Metric_limit(AX), X3
	VPCMPEQD    Y2, Y2, Y2
	VPSLLQ      $63, Y2, Y7
	VXORPD      Y4, Y4, Y4
	VBLENDPD    $8, Y4, Y2, Y2                // masks the entity out of a site
	MOVBLZX     probe_inland(R11), CX
	MOVQ        hits_base+8(FP), R9
	MOVQ        self+32(FP), R11
	XORL        R12, R12
	TESTQ       R11, R11
	SETEQ       R12
	MOVQ        lead+40(FP), R10
	NEGQ        R10
	MOVQ        out+48(FP), DI
	MOVQ        stride+56(FP), R8
	TESTL       CX, CX
	JZ          one2
	GATHER(STAY, one1, next1)
	JMP         done
	GATHER(SHORTEST, one2, next2)

done:
	SUBQ hits_base+8(FP), R14
	SHRQ $2, R14
	MOVQ R14, ret+64(FP)
	VZEROUPPER
	RET

// LOAD fills Y9 with the two numbers at this offset in the first and third of four
// sites, and Y10 with those in the second and fourth.
#define LOAD(offset) \
	VMOVUPD     offset(SI)(AX*8), X9            \
	VMOVUPD     offset(SI)(CX*8), X10           \
	VINSERTF128 $1, offset(SI)(R10*8), Y9, Y9   \
	VINSERTF128 $1, offset(SI)(R13*8), Y10, Y10

// DIFFER unpacks one coordinate of the four sites, and sets d to the way to it.
#define DIFFER(UNPACK, ROUND, at, period, d) \
	UNPACK Y10, Y9, d \
	VSUBPD at, d, d   \
	ROUND(d, period)

// KEEP appends the numbers in v that Y9 picks to a field of the batch.
#define KEEP(v, field) \
	VPERMPS v, Y9, v           \
	VMOVUPD v, field(R8)(DI*8)

// MEASURE goes through the DX indices at R9, of sites that lie side by side. The
// batch is at R8, and has DI entries so far. R11 is setHalves, and R12 setBits.
#define MEASURE(ROUND, four) \
four: \
	MOVL      (R9), AX                    \
	MOVL      4(R9), CX                   \
	MOVL      8(R9), R10                  \
	MOVL      12(R9), R13                 \
	SHLQ      $2, AX                      \
	SHLQ      $2, CX                      \
	SHLQ      $2, R10                     \
	SHLQ      $2, R13                     \
	LOAD(0)                               \
	DIFFER(VUNPCKLPD, ROUND, Y0, Y3, Y11) \
	DIFFER(VUNPCKHPD, ROUND, Y1, Y4, Y12) \
	LOAD(16)                              \
	DIFFER(VUNPCKLPD, ROUND, Y2, Y5, Y14) \
	VMULPD    Y11, Y11, Y8                \
	VMULPD    Y12, Y12, Y9                \
	VMULPD    Y14, Y14, Y10               \
	VADDPD    Y9, Y8, Y8                  \
	VADDPD    Y10, Y8, Y8                 \
	VCMPPD    $0x12, Y6, Y8, Y9           \
	VMOVMSKPD Y9, AX                      \
	BZHIL     DX, AX, AX                  \
	VPMOVZXBD (R12)(AX*8), X10            \
	VMOVDQU   (R9), X9                    \
	VPERMILPS X10, X9, X9                 \
	VMOVDQU   X9, Batch_Member(R8)(DI*4)  \
	POPCNTL   AX, CX                      \
	SHLL      $5, AX                      \
	VMOVDQU   (R11)(AX*1), Y9             \
	KEEP(Y11, Batch_X)                    \
	KEEP(Y12, Batch_Y)                    \
	KEEP(Y14, Batch_Z)                    \
	KEEP(Y8, Batch_Squared)               \
	ADDQ      CX, DI                      \
	ADDQ      $16, R9                     \
	SUBQ      $4, DX                      \
	JGT       four

// func measureAVX2(p *probe, listed []uint32, b *Batch) int
TEXT ·measureAVX2(SB), NOSPLIT, $0-48
	XORL         DI, DI
	MOVQ         listed_len+16(FP), DX
	TESTQ        DX, DX
	JZ           done
	MOVQ         p+0(FP), CX
	MOVQ         listed_base+8(FP), R9
	MOVQ         b+32(FP), R8
	MOVQ         probe_sites(CX), SI
	MOVQ         probe_metric(CX), AX
	VBROADCASTSD (probe_at+Vec_X)(CX), Y0
	VBROADCASTSD (probe_at+Vec_Y)(CX), Y1
	VBROADCASTSD (probe_at+Vec_Z)(CX), Y2
	VBROADCASTSD (Metric_period+0)(AX), Y3
	VBROADCASTSD (Metric_period+8)(AX), Y4
	VBROADCASTSD (Metric_period+16)(AX), Y5
	VBROADCASTSD Metric_limit(AX), Y6
	VPCMPEQD     Y7, Y7, Y7
	VPSLLQ       $63, Y7, Y7
	LEAQ         ·setHalves(SB), R11
	LEAQ         ·setBits(SB), R12
	CMPB         probe_inland(CX), $0
	JEQ          four2
	MEASURE(STAY, four1)
	JMP          done
	MEASURE(SHORTEST, four2)

done:
	MOVQ DI, ret+40(FP)
	VZEROUPPER
	RET

// func prefetchEach(first unsafe.Pointer, stride uintptr, indices []uint32)
TEXT ·prefetchEach(SB), NOSPLIT, $0-40
	MOVQ  first+0(FP), SI
	MOVQ  stride+8(FP), BX
	MOVQ  indices_base+16(FP), R9
	MOVQ  indices_len+24(FP), DX
	TESTQ DX, DX
	JZ    done

one:
	MOVL       (R9), AX
	IMULQ      BX, AX
	PREFETCHT0 (SI)(AX*1)
	ADDQ       $4, R9
	DECQ       DX
	JNZ        one

done:
	RET
