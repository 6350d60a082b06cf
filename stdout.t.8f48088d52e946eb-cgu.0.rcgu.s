	.syntax	unified
	.eabi_attribute	67, "2.09"
	.eabi_attribute	6, 21
	.eabi_attribute	7, 77
	.eabi_attribute	8, 0
	.eabi_attribute	9, 3
	.fpu	fpv5-sp-d16
	.eabi_attribute	27, 1
	.eabi_attribute	36, 1
	.eabi_attribute	48, 1
	.eabi_attribute	46, 1
	.eabi_attribute	34, 1
	.eabi_attribute	17, 1
	.eabi_attribute	20, 1
	.eabi_attribute	21, 1
	.eabi_attribute	23, 3
	.eabi_attribute	24, 1
	.eabi_attribute	25, 1
	.eabi_attribute	28, 1
	.eabi_attribute	38, 1
	.eabi_attribute	14, 0
	.file	"t.8f48088d52e946eb-cgu.0"
	.section	.text.f,"ax",%progbits
	.globl	f
	.p2align	1
	.type	f,%function
	.code	16
	.thumb_func
f:
	.fnstart
	.save	{r11, lr}
	push.w	{r11, lr}
	.setfp	r11, sp
	mov	r11, sp
	pop.w	{r11, pc}
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.cantunwind
	.fnend

	.ident	"rustc version 1.95.0 (59807616e 2026-04-14)"
	.section	".note.GNU-stack","",%progbits
	.eabi_attribute	30, 2
