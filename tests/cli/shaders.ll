; Shaders for run_shaders.sh. Address spaces 8 and 9 are constant buffers 0 and 1.

define amdgpu_ps void @copy(<4 x float> inreg %colour) {
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @blend(<4 x float> inreg %a, <4 x float> inreg %b) {
  %weights = load <4 x float>, ptr addrspace(8) getelementptr (<4 x float>, ptr addrspace(8) null, i32 17)
  %bias = load <4 x float>, ptr addrspace(9) null
  %product = fmul <4 x float> %a, %b
  %weighted = fmul <4 x float> %product, %weights
  %colour = fadd <4 x float> %weighted, %bias
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}

; Kills what lies outside the unit circle.
define amdgpu_ps void @disc(<4 x float> inreg %place) {
  %square = call float @llvm.r600.dot4(<4 x float> %place, <4 x float> %place)
  %rest = fsub float 1.0, %square
  call void @llvm.r600.kill(float %rest)
  %colour = insertelement <4 x float> <float poison, float 0.25, float 0.0, float 1.0>, float %rest, i32 0
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @sample(<4 x float> inreg %place) {
  %colour = call <4 x float> @llvm.r600.tex(<4 x float> %place, i32 0, i32 0, i32 0, i32 0, i32 0,
                                            i32 1, i32 1, i32 1, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}

; The second target has the channels of the first in reverse.
define amdgpu_ps void @targets(<4 x float> inreg %place) {
  %colour = call <4 x float> @llvm.r600.tex(<4 x float> %place, i32 0, i32 0, i32 0, i32 2, i32 2,
                                            i32 1, i32 1, i32 1, i32 1)
  %reversed = shufflevector <4 x float> %colour, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  call void @llvm.r600.store.swizzle(<4 x float> %reversed, i32 1, i32 0)
  ret void
}

; Counts the doublings that take x to 1, so neighbours leave the loop at different times.
define amdgpu_ps void @doublings(<4 x float> inreg %place) {
entry:
  %start = extractelement <4 x float> %place, i32 0
  %y = extractelement <4 x float> %place, i32 1
  br label %loop
loop:
  %x = phi float [%start, %entry], [%twice, %loop]
  %count = phi float [0.0, %entry], [%more, %loop]
  %twice = fadd float %x, %x
  %more = fadd float %count, 0.125
  %again = fcmp olt float %twice, 1.0
  br i1 %again, label %loop, label %done
done:
  %power = call float @llvm.exp2.f32(float %y)
  %green = fdiv float 1.0, %power
  %red = insertelement <4 x float> <float poison, float poison, float 0.0, float 1.0>, float %more, i32 0
  %colour = insertelement <4 x float> %red, float %green, i32 1
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}

; Scales and moves the position, and passes the colour on with the vertex's index for its alpha.
define amdgpu_vs void @transform(<4 x float> inreg %ids, <4 x float> inreg %place, <4 x float> inreg %colour) {
  %scale = load <4 x float>, ptr addrspace(8) null
  %shift = load <4 x float>, ptr addrspace(8) getelementptr (<4 x float>, ptr addrspace(8) null, i32 1)
  %scaled = fmul <4 x float> %place, %scale
  %position = fadd <4 x float> %scaled, %shift
  %bits = extractelement <4 x float> %ids, i32 0
  %index = bitcast float %bits to i32
  %alpha = sitofp i32 %index to float
  %marked = insertelement <4 x float> %colour, float %alpha, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %position, i32 60, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %marked, i32 1, i32 2)
  ret void
}
