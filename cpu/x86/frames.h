#pragma once

#include "cpu/frames.h"

extern const GuestFrames x86_frames_32, x86_frames_64;
