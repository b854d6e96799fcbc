import { computed, effect, signal } from "@preact/signals";

const LIGHT = {
  back: "#ffffff",
  panel: "#f4f6f9",
  line: "#d9dee6",
  grid: "#edf0f4",
  text: "#1d2430",
  faint: "#8591a3",
  accent: "#2569d8",
  frame: "#9db9e3",
  span: "#b195e8",
  good: "#6fbf8b",
  warn: "#f0a93c",
  bad: "#ec6a62",
  ink: "#161b24",
};

const DARK: typeof LIGHT = {
  back: "#14171d",
  panel: "#1c2029",
  line: "#303744",
  grid: "#1f242e",
  text: "#dde3ec",
  faint: "#7e8a9c",
  accent: "#6aa7ff",
  frame: "#6b8fc4",
  span: "#a68be0",
  good: "#63b381",
  warn: "#eaa640",
  bad: "#ef6f67",
  ink: "#10141b",
};

export type ThemeColor = keyof typeof LIGHT;

export const isDark = signal(matchMedia("(prefers-color-scheme: dark)").matches);

export const palette = computed(() => (isDark.value ? DARK : LIGHT));

effect(() => {
  const { style } = document.documentElement;
  style.colorScheme = isDark.value ? "dark" : "light";
  for (const [name, color] of Object.entries(palette.value)) style.setProperty(`--${name}`, color);
});

// All light enough for dark text, in either theme.
const FUNCTION_COLORS = [
  0x7fb2f0, 0xf2b470, 0x8fd19e, 0xe896b4, 0xb9a2ee, 0x72cfd0, 0xe5d071, 0xf09a86, 0xa9c97a,
  0x94a8ee, 0xd7a0e0, 0x7cc4e8, 0xd9b98c, 0x7dd3b5,
];

export const colorOfNumber = (number: number): number =>
  FUNCTION_COLORS[number % FUNCTION_COLORS.length];

/** The same for a name in every capture. */
export function colorOfName(name: string): number {
  let hash = 2166136261;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619);
  return colorOfNumber(hash >>> 8);
}

export const toCss = (rgb: number): string => `#${rgb.toString(16).padStart(6, "0")}`;
export const fromCss = (color: string): number => parseInt(color.slice(1), 16);
