/* The image lies in RAM, unless -Ttext=0 puts it in the PROM. Then boot.S copies its data to RAM. */
ENTRY(trap_table)

RAM = 0x40000000;
PROVIDE(STACK_SIZE = 256K);

SECTIONS
{
    .text RAM : { KEEP(*(.text.trap_table)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    data_image = ALIGN(8);

    .data MAX(data_image, RAM) : AT(data_image) { data_start = .; *(.data .data.*) . = ALIGN(8); data_end = .; }
    .bss : AT(ADDR(.bss)) { *(.bss .bss.* COMMON) . = ALIGN(8); bss_end = .; }
    .stack (NOLOAD) : { . += STACK_SIZE; stack_top = .; }

    /DISCARD/ : { *(.note.*) }
}
