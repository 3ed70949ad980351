# shellcheck shell=bash
# Inputs for the command's tests, made with the C compiler alone: PTX, and host files that carry it.
source "$ROOT/tests/lib.sh"

export DEMO=$TESTDATA/demo/mandelbrot

# ptx_header SM
ptx_header() {
    printf '.version 8.0\n.target sm_%s\n.address_size 64\n' "$1"
}

# ptx_kernel NAME [INSTRUCTION]: a kernel that stores %r1, which the instruction sets. Its code varies with its name.
# One whose name starts with "victim" adds the number that inputs/fault.c looks for.
ptx_kernel() {
    local addend=1234567
    [[ $1 != victim* ]] || addend=7654321
    cat <<PTX
.visible .entry $1(.param .u64 out) {
    .reg .b32 %r<3>;
    .reg .b64 %rd<2>;
    ld.param.u64 %rd1, [out];
    mov.u32 %r2, %tid.x;
    ${2:-add.s32 %r1, %r2, $addend;}
    st.global.u32 [%rd1], %r1; st.global.u32 [%rd1 + 4], $(cksum <<<"$1" | cut -d ' ' -f 1);
    ret;
}
PTX
}

# ptx_module NAME...
ptx_module() {
    local name
    ptx_header 80
    for name; do
        ptx_kernel "$name"
    done
}

# fatbin_assembly NUMBER FILE.ptx...: a fatbin with an uncompressed entry for each file, and its wrapper.
fatbin_assembly() {
    local number=$1 file
    echo ".section .nv_fatbin, \"a\"; .balign 8"
    echo "fatbin$number: .long 0xBA55ED50; .short 1, 16; .quad 9f - 1f; 1:"
    for file in "${@:2}"; do
        echo ".short 1, 0x101; .long 64; .quad 3f - 2f; .long 0, 0; .short 0, 8"
        echo ".long $(sed -n 's/^\.target sm_\([0-9]*\).*/\1/p' "$file"), 0, 0; .quad 0x11, 0, 0"
        echo "2: .incbin \"$file\"; .byte 0; .balign 8; 3:"
    done
    echo "9: .section .nvFatBinSegment, \"aw\"; .balign 8; .long 0x466243B1, 1; .quad fatbin$number, 0"
}

# make_host OUTPUT MODULE... [-- COMPILER_OPTION...]: a program, or with -shared a library, that holds
# device code and never launches it. A module is a PTX file, or several versions with commas between.
# The file imports cudaFree, and the functions in $CALLS.
make_host() {
    local output=$1 number=0 work versions function
    work=$(mktemp -d)
    shift
    echo '.section .note.GNU-stack, "", @progbits' >"$work/device.s"
    for (( ; $# > 0; number++)); do
        [[ $1 != -- ]] || { shift && break; }
        IFS=, read -ra versions <<<"$1"
        fatbin_assembly $number "${versions[@]}" >>"$work/device.s"
        shift
    done
    for function in cudaFree ${CALLS:-}; do
        echo "int $function(void *p) { return p != 0; }" >>"$work/cudart.c"
        echo "int $function(void *); int call_$function(void) { return $function(0); }" >>"$work/host.c"
    done
    echo 'int main(void) { return 0; }' >>"$work/host.c"
    cc -shared -fPIC -Wl,-soname,libcudart.so.12 "$work/cudart.c" -o "$work/libcudart.so"
    cc -fPIC "$work/host.c" "$work/device.s" -L"$work" -lcudart -o "$output" "$@"
    rm -r "$work"
}

# make_app OUTPUT KERNEL...
make_app() {
    ptx_module "${@:2}" >"$TMPDIR/app.ptx"
    make_host "$1" "$TMPDIR/app.ptx"
}

# expect_json FILTER: jq finds it true of the last command's stdout.
expect_json() {
    jq -e "$1" stdout >/dev/null || fail "not true of the report: $1"
}

# expect_valid_report: the last command's stdout fits the schema, and has no field that the schema lacks.
expect_valid_report() {
    /usr/bin/python3 -c 'import jsonschema' || skip "install python3-jsonschema"
    jq '(.. | objects | select(has("properties"))).additionalProperties = false' \
        "$ROOT/docs/report.schema.json" >"$TMPDIR/schema.json"
    /usr/bin/python3 -m jsonschema --instance stdout "$TMPDIR/schema.json"
}

expect_missing() {
    [[ ! -e $1 && ! -L $1 ]] || fail "$1 exists"
}

expect_no_temporaries() {
    expect_equal "$(find . "$TMPDIR" "$XDG_CACHE_HOME" -name '.cuport-tmp-*' -o -name 'cuport-??????')" ''
}

# build_fault: afterwards, `"${WITH_FAULT[@]}" FAULT=KIND cuport ...` has the fault of inputs/fault.c.
build_fault() {
    cc -shared -fPIC -D_GNU_SOURCE -I"$(llvm-config-22 --includedir)" "$ROOT/tests/e2e/cli/inputs/fault.c" -o "$TMPDIR/fault.so"
    export WITH_FAULT=(env "LD_PRELOAD=$TMPDIR/fault.so" ASAN_OPTIONS=verify_asan_link_order=0)
}

# wait_until COMMAND...: for up to a minute.
wait_until() {
    local try
    for ((try = 0; try < 600; try++)); do
        ! "$@" || return 0
        sleep 0.1
    done
    fail "still not so: $*"
}

# has_ended PID: a process that no one has reaped yet has ended too.
has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# expect_old_or_new TREE OLD NEW: each file of TREE equals its namesake in OLD or in NEW, none of OLD's is
# missing, and nothing is new before the runtime is there.
expect_old_or_new() {
    local file
    while read -r file; do
        ! cmp -s "$1/$file" "$2/$file" || continue
        cmp "$1/$file" "$3/$file" || fail "$1/$file is neither old nor new"
        cmp "$1/libcuport.so.1" "$3/libcuport.so.1" || fail "$1/$file is new before the runtime is there"
    done < <(find "$1" "$2" -type f -not -name '.cuport-tmp-*' -printf '%P\n' | sort -u)
}
