module.exports = {
  mode: "production",
  entry: { main: "./src/main.js" },
  rules: [
    { test: "\\.css$", use: ["style-loader", "css-loader", "postcss-loader"] },
    { test: "\\.svg$", use: ["svg-loader"], exclude: "node_modules" },
    { test: "\\.png$", use: ["image-loader"], options: { limit: 8192, quality: 80 } },
    { test: "\\.woff2$", use: ["font-loader"], options: { limit: 4096, inline: false } },
  ],
  devtool: false,
};
