#version 450
// Does as many rounds of work as it is told, unless the CPU sets `stop`.
layout(local_size_x = 16) in;
layout(push_constant) uniform Work { uint rounds; };
layout(binding = 0) volatile buffer Shared { uint stop; uint result; };

void main() {
  uint state = gl_GlobalInvocationID.x;
  for (uint i = 0; i < rounds && stop == 0; ++i) state = state * 1664525 + 1013904223;
  result = state;
}
