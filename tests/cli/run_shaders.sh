#!/bin/bash
# Shaders that llc compiles for each generation, against pictures that Python computes.
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/cli/common.bash
source "$here/common.bash"

pictures() {
    python3 -S "$here/pictures.py" "$@"
}

chips=(r600 rv770 cypress cayman)
for chip in "${chips[@]}"; do
    llc-19 -mtriple=r600-- -mcpu="$chip" -filetype=obj "$here/shaders.ll" -o "$chip.o"
done
pictures write texture.png 4 3 'texel(x, y)'

# expect_picture EXPRESSION SHADER OPTION...: on every chip, and under both engines.
expect_picture() {
    for chip in "${chips[@]}"; do
        for engine in interp jit; do
            "$tercet" run --engine $engine --global 22,14 --screenshot "$chip.png" --kernel "${@:2}" "$chip.o"
            [[ $chip-$engine == r600-interp ]] || cmp first.png "$chip.png"
            cp "$chip.png" first.png
        done
    done
    pictures check first.png 22 14 "$1"
}

expect_picture 'u, v, 0, 1' copy
expect_picture '0.25 + u - v, 1 - u, 2 * v, 0.75' copy --input 0.25,1,0,0.75/1,-1/-1,0,2
expect_picture 'u * v * 2 + 0.1, u * 0.5, 0.3, 1' blend --input 0,0,0,1/1,1 --input 0,1,0,1/0/1 \
    --constant 17=2,0.5,9,1 --constant 1:0=0.1,0,0.3
expect_picture '(r, 0.25, 0, 1) if (r := 1 - (2 * u - 1) ** 2 - (2 * v - 1) ** 2) >= 0 else (0, 0, 0, 0)' disc \
    --input -1,-1/2/0,2
expect_picture '-math.floor(math.log2(u)) / 8, 2 ** -v, 0, 1' doublings --input 0,0/1/0,1
wide=(--input '-0.49,-0.49/2/0,2')
expect_picture 'nearest(2 * u - 0.49, 2 * v - 0.49)' sample --texture texture.png "${wide[@]}"
expect_picture 'linear(2 * u - 0.49, 2 * v - 0.49)' sample --texture texture.png,linear "${wide[@]}"
expect_picture 'nearest(2 * u - 0.49, 2 * v - 0.49, repeat)' sample --texture texture.png,repeat "${wide[@]}"
expect_picture 'linear(2 * u - 0.49, 2 * v - 0.49, repeat)' sample --texture 0=texture.png,repeat,LINEAR "${wide[@]}"
expect_picture 'linear(u, v)[::-1]' targets --texture 2=texture.png,linear --target 1

for chip in "${chips[@]}"; do
    expect_output run --kernel transform --input 1,2,3,1/-1,0,0.5,1 --input 1,0,0/0,0.5,1 \
        --constant 2,2,2,1/10,20,30 "$chip.o" << 'END'
0 position0: 12.0 24.0 36.0 1.0
0 parameter1: 1.0 0.0 0.0 0.0
1 position0: 8.0 20.0 31.0 1.0
1 parameter1: 0.0 0.5 1.0 1.0
END
done

expect_output run --kernel copy --global 2,1 rv770.o << 'END'
0,0: 0.25 0.5 0.0 1.0
1,0: 0.75 0.5 0.0 1.0
END

head -c 60 texture.png > cut.png
expect_error 125 'choose one with --kernel: copy, blend' run --global 2,2 r600.o
expect_error 125 'needs --global WIDTH,HEIGHT' run --kernel copy r600.o
expect_error 125 "--arg does not apply to 'copy', which is a pixel shader" run --kernel copy --arg i32:1 r600.o
expect_error 125 '--screenshot does not apply' run --kernel transform --screenshot out.png r600.o
expect_error 125 'more than four values' run --kernel copy --global 2,2 --input 1,2,3,4,5 r600.o
expect_error 125 'has 1 vectors for 2 vertices' run --kernel transform --input 1/2 --input 3 r600.o
expect_error 125 'Not a PNG file' run --kernel sample --global 2,2 --texture r600.o r600.o
expect_error 125 'cut.png: ' run --kernel sample --global 2,2 --texture cut.png r600.o
expect_error 125 'texture' run --kernel sample --global 2,2 r600.o
