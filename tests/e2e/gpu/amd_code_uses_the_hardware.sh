#!/bin/bash
# What the generated instructions must and must not be.
source "$ROOT/tests/lib.sh"
source "$HERE/inputs/modules.sh"

# assemble TARGET BODY [DECLARATIONS]
assemble() {
    one_kernel probe "${@:2}" >probe.ptx
    run cuport compile probe.ptx --target "$1" --emit asm -o probe.s
}

DIRECTIVES=".maxntid 96" assemble gfx11-generic "shfl.sync.bfly.b32 %v, %t, 4, 31, -1; st.u32 [%out], %v;"
expect_text probe.s "row_xmask:4"
expect_text probe.s "global_store_b32"
expect_match probe.s "max_flat_workgroup_size: +96"
expect_no_text probe.s "hidden_"

assemble gfx942 "mov.u64 %a, slots; cvta.shared.u64 %a, %a; mad.wide.u32 %a, %t, 4, %a; st.u32 [%a], %t;" \
    ".shared .b32 slots[64];"
expect_text probe.s "ds_write_b32"
expect_no_text probe.s "flat_store"

assemble gfx90a "ex2.approx.ftz.f32 %v, %t; sin.approx.f32 %v, %v; rsqrt.approx.f32 %v, %v; st.u32 [%out], %v;"
for instruction in v_exp_f32 v_sin_f32 v_rsq_f32; do
    expect_text probe.s "$instruction"
done

# PCIe has no atomic minimum, and gfx90a's float addition does nothing on fine-grained memory.
for atomic in min.u32 add.f32; do
    assemble gfx90a "atom.global.$atomic %v, [%out], %t;"
    expect_text probe.s "global_atomic_cmpswap"
done

FRAGMENTS="{%v, %w, %x, %y}, {%t, %v, %w, %x}, {%t, %y}, {%v, %w, %x, %y}"
WORDS=".reg .b32 %w, %x, %y; ld.v4.u32 {%v, %w, %x, %y}, [%out];"
while read -r target expected instruction; do
    assemble "$target" "$WORDS $instruction; st.v4.u32 [%out], {%v, %w, %x, %y};" ".shared .align 16 .b32 slots[64];"
    expect_text probe.s "$expected"
done <<ROWS
gfx11-generic v_wmma_f32_16x16x16_f16 mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 $FRAGMENTS
gfx12-generic v_wmma_i32_16x16x16_iu8 mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 $FRAGMENTS
gfx942 v_mfma_f32_4x4x4_16b_bf16 mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 $FRAGMENTS
gfx11-generic v_dot4_i32_iu8 dp4a.s32.u32 %v, %t, %w, %x
gfx10-3-generic v_pk_fma_f16 fma.rn.f16x2 %v, %t, %w, %x
gfx10-1-generic v_permlanex16_b32 shfl.sync.bfly.b32 %v, %t, 16, 31, -1
gfx90a row_shl:3 shfl.sync.down.b32 %v, %t, 3, 0x101f, -1
gfx90a ds_write_b128 cp.async.cg.shared.global [slots], [%out], 16
ROWS

# malloc's loops read atomics, but wait for nobody. So it stays a call, and the barrier needs no scheduler, which would sleep.
assemble gfx11-generic "{ .param .b64 size, result; st.param.b64 [size], 8; call (result), malloc, (size); ld.param.b64 %a, [result]; }
    bar.sync 0; st.u32 [%a], %t;" ".extern .func (.param .b64 result) malloc(.param .b64 size);"
expect_text probe.s "s_swappc_b64"
expect_no_text probe.s "s_sleep"

# A failed check rejoins the code that follows it, and an assertion's call reserves only the stack that it uses.
assemble gfx11-generic "setp.eq.u32 %p, %t, 3; @!%p bra fine;
    { .param .b64 text; .param .b32 line; st.param.b64 [text], 0; st.param.b32 [line], 1; call __assertfail, (text, text, line, text, text); }
    fine: st.u32 [%out], %t;" ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);"
expect_match probe.s "\.private_segment_fixed_size: +[0-9]{1,3}$"
expect_match probe.s "uses_dynamic_stack: +false"
run cuport compile probe.ptx --target gfx11-generic --emit llvm -o probe.ll
expect_no_text probe.ll "unreachable"

# Only a branch with a barrier on each side is scheduled, not the loop around it: the loop's barrier stays apart from the scheduler's.
assemble gfx11-generic "mov.u32 %v, 0; again: setp.lt.u32 %p, %t, 7; @%p bra other;
    st.u32 [%out], %v; barrier.sync 0; st.u32 [%out+4], %v; bra joined;
    other: atom.add.u32 %t, [%out], %t; barrier.sync 0; atom.or.b32 %t, [%out], %t;
    joined: barrier.sync 0; add.u32 %v, %v, 1; setp.lt.u32 %p, %v, 1000; @%p bra again;"
expect_equal "$(grep -c s_barrier probe.s)" 2
