#include "textflag.h"

// func read(*[32]byte) ID
TEXT ·read(SB), NOSPLIT, $0-16
	MOVQ (TLS), AX
	MOVQ AX, ret+8(FP)
	RET
