#pragma once

#include <stdint.h>

enum { WIDTH = 640, HEIGHT = 480 };

extern uint32_t screen[HEIGHT][WIDTH];

/* Draws the backdrop, and makes the first world. */
void set_scene(void);
void make_world(void);
/* By a sixteenth of a turn; the way is 1 or -1. */
void move_sun(float way);
/* With the ground and the clouds turned by so many 1,024ths. */
void draw_globe(uint32_t turn, uint32_t drift);
