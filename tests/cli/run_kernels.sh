#!/bin/bash
# tercet run on OpenCL kernels: arguments, outputs, and what goes wrong.
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/cli/common.bash
source "$here/common.bash"

cat > scale.cl << 'END'
kernel void scale(global float *out, global const float *in, float factor)
{
    out[get_global_id(0)] = in[get_global_id(0)] * factor;
}
END
cat > more.cl << 'END'
kernel void mixed(global long *out, char c, ulong l, int3 v, local short *shared, global int *none)
{
    shared[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore4((long4)(c, l, v.z, shared[1] + !none), 0, out);
}
kernel void paint(global uchar4 *out)
{
    out[get_global_id(1) * 5 + get_global_id(0)] = (uchar4)(get_global_id(0) * 51, get_global_id(1) * 85, 0, 255);
}
kernel void count(global uint *out) { out[get_global_id(0)] += get_global_id(0); }
kernel void odd(global int *out) { for (int i = 0; i < get_global_id(0) % 2 * 99; i++) out[i % 64] += i; }
kernel void part(global int *out) { if (get_local_id(0) < 64) barrier(CLK_LOCAL_MEM_FENCE); *out = 1; }
kernel void spin(volatile global int *p) { while (!p[0]) p[1]++; }
END
for name in scale more; do
    clang-19 -target r600-- -mcpu=cypress -x cl -cl-std=CL1.2 -O2 -c $name.cl -o $name.o \
        -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/cypress-r600--.bc
done

for engine in interp jit lockstep; do
    expect_output run --engine $engine --global 4 --local 2,1,1 --arg out:f32x4 --arg in:f32:1,-2,0.1,1e30 --arg f32:2 \
        scale.o <<< 'arg0: 2.0 -4.0 0.2 2e+30'
done
expect_output run --cpu cayman --global 4 --arg OUT:Float4x1 --arg in:floatx4:1,2 --arg 1.5 scale.cl \
    <<< 'out: 1.5 3.0 1.5 3.0'
expect_output run --global 4 --arg out:f32x4 --arg 'in:f32:1 2, 3 ,4' --arg f32:2 scale.o <<< 'arg0: 2.0 4.0 6.0 8.0'
printf '\xef\xbb\xbf1,2.5\r\n-3, 4\r\n\r\n' > in.csv
"$tercet" run --global 4 --arg out:f32x4:to=out.csv --arg in:f32:from=in.csv --arg f32:2 scale.o
printf '%s\n' 2.0 5.0 -6.0 8.0 | diff - out.csv
printf '"1","2.5",\n"-3","4",\n' > quoted.csv
"$tercet" run --global 4 --arg out:f32x4:to=again.csv --arg in:f32:from=quoted.csv --arg f32:2 scale.o
diff out.csv again.csv
printf '1,2\n3,,4\n' > gap.csv
expect_error 125 "gap.csv:2: '' is not a number" run --global 4 --arg out:f32x4 --arg in:f32:from=gap.csv --arg f32:2 scale.o
expect_output run --kernel mixed --global 2 --offset 40 --arg out:i64x4 --arg i8:-3 --arg u64:0x100000000 \
    --arg i32:7,8,9 --arg local:i16x2 --arg null more.o <<< 'arg0: -3 4294967296 9 42'
echo 'kernel void k(global int *out) { *out = N; }' > macro.cl
expect_output run --global 1 --build-options '-D N=6*7' --arg out:i32x1 macro.cl <<< 'out: 42'

# Files. A run that fails leaves the earlier one.
"$tercet" run --kernel count --global 3 --arg out:u32:10,20,4000000000:to=sums.bin more.o
"$tercet" run --kernel count --global 3 --arg inout:u32:from=sums.bin:to=sums.bin more.o
expect_error 125 work-item run --kernel count --global 4 --arg inout:u32:from=sums.bin:to=sums.bin more.o
expect_line error count
expect_output run --kernel count --global 1 --arg out:u32:from=sums.bin more.o <<< 'arg0: 10 22 4000000004'

"$tercet" run --kernel paint --global 5,3 --arg out:uchar4x15 --screenshot out.png more.o
python3 -S "$here/pictures.py" check out.png 5 3 'x / 5, y / 3, 0, 1'
"$tercet" run --kernel count --global 6 --size 3,2 --arg out:u32x6 --screenshot out.png more.o
python3 -S "$here/pictures.py" check out.png 3 2 '[(3 * y + x) / 5]'

expect_end 0 --stats --kernel odd --global 128 --local 64 --arg in:i32x64 more.o
expect_line error '2 work-groups, 2 wavefronts'
expect_line error 'slot occupancy: [0-9.]+%, [1-5]\.[0-9]+ of 5'
expect_line error 'divergence: 4[0-9]\.[0-9]%'
expect_end 0 --trace=trace.txt --kernel count --global 1 --arg in:u32x1 more.o
expect_line trace.txt 'ADD_INT'
expect_error 125 limit run --limit 1000 --kernel spin --global 1 --arg in:i32x2 more.o
expect_error 0 'part: barrier-divergence' run --check --kernel part --global 128 --arg in:i32x1 more.o

buffers=(--arg out:f32x4 --arg in:f32x4)
expect_error 125 'scale(float* out, float* in, float factor) takes 3 arguments, and --arg gives 2' \
    run --global 4 "${buffers[@]}" scale.cl
expect_error 125 "'float factor' takes f32" run --global 4 "${buffers[@]}" --arg i32:2 scale.cl
expect_error 125 "'float factor' takes a value" run --global 4 "${buffers[@]}" --arg local:4 scale.cl
expect_error 125 'takes more than the 0 arguments' run --global 4 scale.o
expect_error 125 'takes more than the 2 arguments' run --global 4 "${buffers[@]}" scale.o
expect_error 125 'takes fewer than the 4 arguments' run --global 4 "${buffers[@]}" --arg f32:1 --arg f32:1 scale.o

refuses_argument() {
    expect_error 125 "$1" run --kernel count --global 1 --arg "$2" more.o
}
refuses_argument 'not a form such as' five
refuses_argument 'does not say what type' 5
refuses_argument 'does not fit in 8 bits' in:u8:1,256
refuses_argument 'would be empty' out:u32
refuses_argument 'needs a whole number from 1 to 268435456' out:u32x999999999999
refuses_argument 'do not fill a buffer' in:u32x3:1,2
refuses_argument 'the file gives 12 bytes, not 8' in:u32x2:from=sums.bin
refuses_argument 'missing.bin: No such file' in:u32:from=missing.bin
refuses_argument 'missing/out.bin: No such file' out:u32x1:to=missing/out.bin

count=(--kernel count --arg out:u32x512)
head -c 300 more.o > cut.o
expect_error 125 'cut.o: truncated object' run --global 1 cut.o
expect_error 125 "did you mean 'count'?" run --global 1 --kernel cuont more.o
expect_error 125 'needs --global' run "${count[@]}" more.o
expect_error 125 'at most 2^40' run --global 65536,65536,65536 --local 1 "${count[@]}" more.o
expect_error 125 'at most 256 work-items, not 512 by 1 by 1' run --global 512 --local 512 "${count[@]}" more.o
expect_error 125 'not a whole number of groups' run --global 10 --local 4 "${count[@]}" more.o
expect_error 125 'not 1, 3 or 4 for each of 5 by 1 pixels' run --global 5 --screenshot out.png "${count[@]}" more.o
expect_error 125 '--strace does not apply' run --global 1 --strace "${count[@]}" more.o
expect_error 125 'whose code cayman cannot run' run --global 1 --cpu cayman "${count[@]}" more.o
expect_error 125 'options come first' run more.o --global 1
expect_error 125 'neither an R600 object nor a .cl file' run --global 1 /bin/true
expect_error 125 'rv770 runs only shaders' run --global 1 --cpu rv770 scale.cl
TERCET_LIBCLC=/nonexistent expect_error 125 'install the package libclc-19' run --global 1 scale.cl
expect_end 125 --global 1 macro.cl
expect_line error "^macro.cl:1:41: error: use of undeclared identifier 'N'"
