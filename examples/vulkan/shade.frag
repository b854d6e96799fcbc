#version 450
layout(location = 0) out vec4 color;

void main() { color = vec4(sin(gl_FragCoord.xy / 40) / 2 + 0.5, 0.4, 1); }
