// A compiled BPF program, for libbpf to load from memory.
  .section .rodata
  .balign 8
  .globl BEGIN, END
  .hidden BEGIN, END
BEGIN:
  .incbin OBJECT
END:
  .section .note.GNU-stack, "", %progbits
