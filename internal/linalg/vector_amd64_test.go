package linalg

import "hamelin/internal/simd"

var vectorSets = []vectorSet{{"avx2", &avx2, simd.AVX2}, {"avx512", &avx512, simd.AVX512}}
