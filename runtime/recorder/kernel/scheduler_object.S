// scheduler.bpf.c, compiled, for libbpf to load from memory.
  .section .rodata
  .balign 8
  .globl hookline_scheduler_begin, hookline_scheduler_end
  .hidden hookline_scheduler_begin, hookline_scheduler_end
hookline_scheduler_begin:
  .incbin "scheduler.bpf.o"
hookline_scheduler_end:
  .section .note.GNU-stack, "", %progbits
