package linalg

import "hamelin/internal/simd"

var vectorSets = []vectorSet{{"neon", &neon, simd.NEON}}
