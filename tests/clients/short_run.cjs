// A run is too short to gain from V8's optimising compilers, a third of its CPU time. NODE_OPTIONS refuses these flags.
require("node:v8").setFlagsFromString("--no-opt --liftoff-only");
