module.exports = [
  require("@eslint/js").configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's globals
      "no-shadow": "error",
      "prefer-const": "error",
      eqeqeq: ["error", "always", { null: "ignore" }],
      // Users' text must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
