#!/bin/bash
# The R600 findings that are found as the code runs, each beside a near miss.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

# finds NAMES TEXT OPTION...: the snippet raises just those findings, on every engine.
finds() {
    local engine found
    for engine in interp jit; do
        "$tercet" exec --arch "${arch:-evergreen}" --engine $engine --asm "$2" "${@:3}" > output 2>&1 || (($? == 1))
        found=$(sed -n 's/^finding \([a-z0-9-]*\):.*/\1/p' output | sort -u | xargs)
        [[ $found == "$1" ]] || {
            echo "'$2' on $engine: wanted '$1', got:"
            cat output
            return 1
        }
    done
}

for arch in r600 r700 evergreen cayman; do
    finds unset-input 'ADD T0.X, T1.X, T2.X' --set t1.x=1
    expect_line output 'reads t2.x'
    finds '' 'ADD T0.X, T1.X, T2.X' --set t1.x=1 --set t2.x=2
    finds out-of-bounds 'MOVA_INT _, T1.X; MOV T0.X, T[2+AR].X' --set t1.x=126
    finds '' 'MOVA_INT _, T1.X; MOV T0.X, T[2+AR].X' --set t1.x=125
done
arch=evergreen
finds unset-input 'MOV T3.Y, T1.X; ADD_INT T0.X, PV.Y, 1' --expect t0.x=1
finds '' 'MOV T3.Y, T1.X; MOV T0.X, 1' --expect t0.x=1
finds '' 'XOR_INT T0.X, T1.X, T1.X'
finds unset-input 'PRED_SETE_INT _, T1.X, 0 UPDATE_PRED'
finds unset-input 'EXPORT_DONE PIXEL[0], T1.XY01' --set t1.x=1
finds '' 'EXPORT_DONE PIXEL[0], T1.X001' --set t1.x=1
finds '' 'VTX_READ_32 T1.X, T0.X BUFFER=1; MOV T2.X, T1.X' --set t0.x=0x10000
finds out-of-bounds 'LDS_WRITE T1.X, 0' --set t1.x=32765
finds '' 'LDS_WRITE T1.X, 0' --set t1.x=32764
# A group that faults has done nothing, or lockstep would see that part done twice.
for group in 'LDS_ADD T0.X, 1 || LDS_ADD T1.X, 1' 'MOV T0.X, T2.X || LDS_ADD T1.X, T0.X'; do
    "$tercet" exec --arch evergreen --engine lockstep --asm "$group" --set t0.x=0 --set t1.x=32768 &> output || true
    expect_line output '^trap out-of-bounds'
done

cat > barriers.cl << 'END'
kernel void meet(global int *out, int limit)
{
    local int shared[256];

    shared[get_local_id(0)] = get_local_id(0);
    for (int turn = get_local_id(0) < limit ? 2 : 1; turn > out[0]; turn--)
        barrier(CLK_LOCAL_MEM_FENCE);
    out[1] = shared[255];
}
END
# The limit splits a wavefront, falls between two, or takes in all of them.
for limit in 10 128 256; do
    expect_end 0 --check --global 256 --local 256 --arg in:i32x2 --arg $limit barriers.cl
    [[ $(grep -c barrier-divergence error) == $((limit < 256)) ]]
done
expect_end 125 --check --global 256 --local 256 --arg in:i32x1 --arg 256 barriers.cl
expect_line error '^tercet: .*meet: out-of-bounds at 0x'
