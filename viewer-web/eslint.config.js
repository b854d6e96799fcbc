import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  js.configs.recommended,
  typescript.configs.strict,
  // Text from a capture must never become markup.
  {
    files: ["src/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        "[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/]",
      ],
    },
  },
);
