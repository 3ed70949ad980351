#!/bin/bash
# A kernel that several modules or files hold is compiled once. So are, for the CPU, kernels that differ only by name.
source "$ROOT/tests/e2e/cli/inputs/lib.sh"

ptx_module shared one >one.ptx
ptx_module two shared >two.ptx
ptx_module shared three >three.ptx
make_host app one.ptx two.ptx
make_host other three.ptx
run convert app other --json
expect_json '.files[0] | (.kernels | length) == 4 and .images == {compiled: 3, cached: 0}'
expect_json '.files[1].images == {compiled: 1, cached: 1}'
run convert other --json --general-path
expect_json '.files[0].images == {compiled: 2, cached: 0}'

{ ptx_module left && ptx_kernel left | sed 's/left/right/'; } >twins.ptx
make_host twins twins.ptx
run convert twins --json
expect_json '.files[0] | (.kernels | length) == 2 and .images == {compiled: 1, cached: 0}'
run cuport convert twins --target spirv --json
expect_json '.files[0].images == {compiled: 2, cached: 0}'
run cuport extract cuport-out/twins -o images
expect_text images/*.left.spirv.spv left
expect_text images/*.right.spirv.spv right
