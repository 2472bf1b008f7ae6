#include "textflag.h"

DATA nan<>+0(SB)/4, $0x7FFFFFFF
GLOBL nan<>(SB), RODATA|NOPTR, $4

// CANONICAL replaces each NaN in Y0 by the one in Y2.
#define CANONICAL \
	VCMPPS    $3, Y0, Y0, Y1 \
	VBLENDVPS Y1, Y2, Y0, Y0

// func narrowF16C(dst *Half, src *float32, n int)
TEXT ·narrowF16C(SB), NOSPLIT, $0-24
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS nan<>(SB), Y2
	XORL         AX, AX

loop:
	VMOVUPS   (SI)(AX*4), Y0
	CANONICAL
	VCVTPS2PH $0, Y0, (DI)(AX*2) // to nearest even
	ADDQ      $8, AX
	CMPQ      AX, CX
	JLT       loop
	VZEROUPPER
	RET

// func widenF16C(dst *float32, src *Half, n int)
TEXT ·widenF16C(SB), NOSPLIT, $0-24
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS nan<>(SB), Y2
	XORL         AX, AX

loop:
	VCVTPH2PS (SI)(AX*2), Y0
	CANONICAL
	VMOVUPS   Y0, (DI)(AX*4)
	ADDQ      $8, AX
	CMPQ      AX, CX
	JLT       loop
	VZEROUPPER
	RET
