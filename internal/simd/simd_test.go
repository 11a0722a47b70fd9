package simd

import "testing"

func TestAnUnknownSettingIsRefused(t *testing.T) {
	defer func(before string) { allowed = before }(allowed)
	for value, known := range map[string]bool{"": true, "off": true, "avx2": true, "OFF": false, "0": false} {
		allowed = value
		if err := CheckEnvironment(); (err == nil) != known {
			t.Errorf("HAMELIN_SIMD=%s gives %v", value, err)
		}
	}
}
