// Macros for the WebAssembly kernels. The assembler encodes no vector load but V128Load, and drops
// a lone lane or store offset, so those are given as a second operand. build/shrink turns SPLAT and
// WIDEN into single loads.

#define AT(r) Get r; I32WrapI64
#define LOAD(r, at) AT(r); V128Load $at
#define STORE(at) V128Store $0, $at
#define SPLAT(r, at) AT(r); F32Load $at; F32x4Splat
#define WIDEN(r, at) AT(r); F64Load $at; F64x2Splat; I16x8ExtendLowI8x16S
#define STEP(r, n) Get r; I64Const $n; I64Add; Set r
#define ZERO(v) I32Const $0; I32x4Splat; Set v
#define REPEAT(r, n) Get r; I64Const $n; I64Sub; Tee r; I64Eqz; I32Eqz; BrIf $0
