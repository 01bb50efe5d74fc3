#include "textflag.h"

// From 16 - n on, these are n bytes of ones and then zeros.
DATA columns<>+0(SB)/8, $-1
DATA columns<>+8(SB)/8, $-1
DATA columns<>+16(SB)/8, $0
DATA columns<>+24(SB)/8, $0
GLOBL columns<>(SB), RODATA|NOPTR, $32

// func countBytesAVX2(counts []int, corners *int, wanted, grid *byte, width, side, lastCorner int) (done int)
TEXT ·countBytesAVX2(SB), NOSPLIT, $0-80
	MOVQ    counts_base+0(FP), DI
	MOVQ    corners+24(FP), SI
	MOVQ    wanted+32(FP), R8
	MOVQ    width+48(FP), R10
	MOVQ    side+56(FP), R11
	LEAQ    columns<>+16(SB), AX
	SUBQ    R11, AX
	VMOVDQU (AX), X3
	VPXOR   X4, X4, X4
	MOVQ    R11, R12
	SHRQ    $1, R12
	LEAQ    1(R10), AX
	IMULQ   AX, R12                // from a corner to the middle
	XORQ    BX, BX

square:
	MOVQ         (SI)(BX*8), DX
	CMPQ         DX, lastCorner+64(FP)
	JHI          done
	ADDQ         grid+40(FP), DX
	VPBROADCASTB (R8)(BX*1), X0
	MOVBLZX      (DX)(R12*1), AX
	XORB         (R8)(BX*1), AX
	CMPL         AX, $1
	SBBQ         R9, R9            // -1 if the middle is as wanted
	VPXOR        X1, X1, X1        // each byte counts the matches in its column
	MOVQ         R11, CX

row:
	VPCMPEQB (DX), X0, X2
	VPSUBB   X2, X1, X1
	ADDQ     R10, DX
	DECQ     CX
	JNZ      row

	VPAND   X3, X1, X1
	VPSADBW X4, X1, X1
	VPSHUFD $0xee, X1, X2
	VPADDQ  X2, X1, X1
	VMOVQ   X1, AX
	ADDQ    R9, AX
	MOVQ    AX, (DI)(BX*8)
	INCQ    BX
	CMPQ    BX, counts_len+8(FP)
	JLT     square

done:
	MOVQ BX, done+72(FP)
	RET
