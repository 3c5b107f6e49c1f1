; What only shaders make LLVM emit. They are compared as text, and never run.

define amdgpu_ps void @textures(<4 x float> inreg %at) {
  %a = call <4 x float> @llvm.r600.tex(<4 x float> %at, i32 2, i32 4, i32 0, i32 1, i32 2, i32 1, i32 1, i32 1, i32 1)
  %b = call <4 x float> @llvm.r600.texc(<4 x float> %a, i32 0, i32 0, i32 0, i32 3, i32 0, i32 0, i32 0, i32 1, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %b, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @arithmetic(<4 x float> inreg %u, <4 x float> inreg %v) {
  %constant = load <4 x float>, ptr addrspace(8) getelementptr ([64 x <4 x float>], ptr addrspace(8) null, i32 0, i32 37)
  %dot = call float @llvm.r600.dot4(<4 x float> %u, <4 x float> %constant)
  %face = call <4 x float> @llvm.r600.cube(<4 x float> %v)
  %x = extractelement <4 x float> %face, i32 0
  %y = extractelement <4 x float> %face, i32 2
  call void @llvm.r600.kill(float %y)
  %root = call float @llvm.r600.recipsqrt.clamped.f32(float %dot)
  %sine = call float @llvm.sin.f32(float %x)
  %power = call float @llvm.pow.f32(float %root, float %sine)
  %whole = fptosi float %power to i32
  %square = mul i32 %whole, %whole
  %z = uitofp i32 %square to float
  %first = insertelement <4 x float> <float 0.0, float 0.0, float 0.0, float 1.0>, float %z, i32 0
  %both = insertelement <4 x float> %first, float %sine, i32 1
  call void @llvm.r600.store.swizzle(<4 x float> %both, i32 1, i32 0)
  ret void
}

define amdgpu_vs void @vertices(<4 x float> inreg %index, <4 x float> inreg %position) {
entry:
  %limit = extractelement <4 x float> %position, i32 3
  br label %again
again:
  %now = phi <4 x float> [ %position, %entry ], [ %next, %again ]
  %next = fmul <4 x float> %now, <float 2.0, float 0.5, float -3.0, float 1.5>
  %x = extractelement <4 x float> %next, i32 0
  %more = fcmp olt float %x, %limit
  br i1 %more, label %again, label %done
done:
  call void @llvm.r600.store.stream.output(<4 x float> %next, i32 4, i32 1, i32 7)
  call void @llvm.r600.store.swizzle(<4 x float> %next, i32 60, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %position, i32 2, i32 2)
  ret void
}
