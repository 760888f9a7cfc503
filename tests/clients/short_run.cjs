// A run is too short to gain from V8's optimising compilers, a third of its CPU time. NODE_OPTIONS refuses these flags.
const forScripts = "--no-opt --no-maglev";
const forWebAssembly = "--liftoff-only --wasm-lazy-compilation --no-wasm-tier-up --no-wasm-dynamic-tiering";
require("node:v8").setFlagsFromString(`${forScripts} ${forWebAssembly}`);
