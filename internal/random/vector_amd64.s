#include "textflag.h"

// A round takes 16 entities as four vectors, in Y0 to Y3, because each Mix is a
// long chain. Y4 and Y5 are scratch, and Y6 to Y9 keep each vector's key.
#define GOLDEN Y10
#define K1     Y11
#define K1HIGH Y12
#define K2     Y13
#define K2HIGH Y14

#define EACH(step, a)       step(Y0, a); step(Y1, a); step(Y2, a); step(Y3, a)
#define EACH2(step, a, b)   step(Y0, a, b); step(Y1, a, b); step(Y2, a, b); step(Y3, a, b)
#define WITHKEYS(step)      step(Y0, Y6); step(Y1, Y7); step(Y2, Y8); step(Y3, Y9)

#define ADD(x, y)      VPADDQ y, x, x
#define XOR(x, y)      VPXOR y, x, x
#define KEEP(x, y)     VMOVDQA x, y
#define XORSHIFT(x, n) VPSRLQ $n, x, Y4; VPXOR Y4, x, x

// AVX2 multiplies 32 bits by 32, so 64 bits take three products.
#define MULTIPLY(x, k, khigh) \
	VPSHUFD  $0xb1, x, Y4; \
	VPMULUDQ khigh, x, Y5; \
	VPMULUDQ k, Y4, Y4;    \
	VPMULUDQ k, x, x;      \
	VPADDQ   Y5, Y4, Y4;   \
	VPSLLQ   $32, Y4, Y4;  \
	VPADDQ   Y4, x, x

// MIXED is hash.Mix without its first step, the addition of GOLDEN.
#define MIXED \
	EACH(XORSHIFT, 30);          \
	EACH2(MULTIPLY, K1, K1HIGH); \
	EACH(XORSHIFT, 27);          \
	EACH2(MULTIPLY, K2, K2HIGH); \
	EACH(XORSHIFT, 31)

// The tweak stays as the key, and the vector becomes the counter.
#define SPLIT(x, key) VPADDQ x, key, Y4; VMOVDQA x, key; VPADDQ 96(SP), Y4, x

// The top 32 bits of a draw become the fraction of 2²⁰, and the next 21 that of ½.
// Taking those away again, and adding the two, is exact.
#define UNIT(x, at) \
	VPSRLQ  $32, x, Y4;      \
	VPSRLD  $11, x, x;       \
	VPOR    Y6, Y4, Y4;      \
	VPBLENDD $0xaa, Y7, x, x; \
	VSUBPD  Y8, Y4, Y4;      \
	VADDPD  Y4, x, x;        \
	VMOVUPD x, at(DI)

#define SPREAD(value, y) MOVQ value, AX; VMOVQ AX, X4; VPBROADCASTQ X4, y
#define SAVE(at)         VMOVQ AX, X4; VPBROADCASTQ X4, Y4; VMOVDQU Y4, at(SP)

// func firstFloatsAVX2(out *float64, entities *entity.ID, n int, counter, tweak, salt uint64)
TEXT ·firstFloatsAVX2(SB), NOSPLIT, $224-48
	MOVQ out+0(FP), DI
	MOVQ entities+8(FP), SI
	MOVQ n+16(FP), CX
	SPREAD($0xbf58476d1ce4e5b9, K1)
	SPREAD($0x94d049bb133111eb, K2)
	SPREAD($0x9e3779b97f4a7c15, GOLDEN)
	VPSRLQ $32, K1, K1HIGH
	VPSRLQ $32, K2, K2HIGH
	MOVQ AX, BX
	ADDQ AX, AX
	SAVE(96)                      // a draw's step, and that of its first Mix
	MOVQ counter+24(FP), AX
	SAVE(0)
	MOVQ tweak+32(FP), AX
	SAVE(32)
	MOVQ salt+40(FP), AX
	ADDQ BX, AX
	SAVE(64)
	MOVQ $0x4130000000000000, AX // 2²⁰
	SAVE(128)
	MOVQ $0x3fe0000000000000, AX // ½
	SAVE(160)
	MOVQ $0x4130000080000000, AX // their sum
	SAVE(192)

round:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU 64(SI), Y2
	VMOVDQU 96(SI), Y3
	EACH(XOR, 0(SP))
	EACH(ADD, GOLDEN)
	MIXED
	WITHKEYS(KEEP)
	EACH(XOR, 32(SP))
	EACH(ADD, 64(SP))
	MIXED
	WITHKEYS(SPLIT)
	MIXED
	WITHKEYS(XOR)
	EACH(ADD, GOLDEN)
	MIXED
	VMOVDQU 128(SP), Y6
	VMOVDQU 160(SP), Y7
	VMOVDQU 192(SP), Y8
	UNIT(Y0, 0)
	UNIT(Y1, 32)
	UNIT(Y2, 64)
	UNIT(Y3, 96)
	ADDQ $128, SI
	ADDQ $128, DI
	SUBQ $16, CX
	JNZ  round
	VZEROUPPER
	RET
