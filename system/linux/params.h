/* How rows spell their parameters. The names are short, so only files that hold rows include this, and last. */
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>

#include "system/linux/syscall.h"

/* clang-format off */
#define VOID              {PARAM_NONE, 0}
#define INT               {PARAM_INT, 0}
#define UINT              {PARAM_UINT, 0}
#define HEX               {PARAM_HEX, 0}
#define MODE              {PARAM_MODE, 0}
#define LONG              {PARAM_LONG, 0}
#define SIZE              {PARAM_SIZE, 0}
#define INT64             {PARAM_INT64, 0}
#define OFFSET            {PARAM_OFFSET, 0}
#define ID16              {PARAM_ID16, 0}
#define FD                {PARAM_FD, 0}
#define DIRFD             {PARAM_DIRFD, 0}
#define SIGNAL            {PARAM_SIGNAL, 0}
#define FLAGS(set)        {PARAM_FLAGS, FLAGS_##set}
#define COMMAND(set)      {PARAM_COMMAND, FLAGS_##set}
#define CONSTANT(value)   {PARAM_CONSTANT, value}
#define CWD               CONSTANT(AT_FDCWD)
#define ADDRESS           {PARAM_ADDRESS, 0}
#define STRING            {PARAM_STRING, 0}
#define PATH              {PARAM_PATH, 0}
#define LINK              {PARAM_LINK, 0}
#define IN_BYTES          {PARAM_IN_BYTES, 0}
#define OUT_BYTES         {PARAM_OUT_BYTES, 0}
#define IN_IOVEC          {PARAM_IN_IOVEC, 0}
#define OUT_IOVEC         {PARAM_OUT_IOVEC, 0}
#define SOCKADDR          {PARAM_SOCKADDR, 0}
#define IN(layout)        {PARAM_IN, LAYOUT_##layout}
#define OUT(layout)       {PARAM_OUT, LAYOUT_##layout}
#define INOUT(layout)     {PARAM_INOUT, LAYOUT_##layout}
#define REMAINING(layout) {PARAM_REMAINING, LAYOUT_##layout}
#define TIMEOUT(layout)   {PARAM_TIMEOUT, LAYOUT_##layout}
#define CREATES(host, kind) CONSTANT(SYS_##host), CONSTANT(FILE_##kind)

#define FORWARDED(host, traits, ...)  {NULL, SYS_##host, traits, {__VA_ARGS__}}
#define HANDLED(handler, traits, ...) {handler, 0, traits, {__VA_ARGS__}}
/* clang-format on */
