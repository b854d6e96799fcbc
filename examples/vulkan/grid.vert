#version 450
// Triangles on a square grid, with no vertex buffer.
layout(push_constant) uniform Grid { uint columns; float extent; };

void main() {
  uint triangle = gl_VertexIndex / 3;
  uint corner = gl_VertexIndex % 3;
  vec2 cell = vec2(triangle % columns, triangle / columns) + vec2(corner == 1, corner == 2);
  gl_Position = vec4((cell / columns * 2 - 1) * extent, 0, 1);
}
