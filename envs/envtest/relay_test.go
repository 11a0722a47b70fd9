package envtest

import "testing"

func TestRelayMeetsTheContracts(t *testing.T) { Check(t, Relay, nil, RelayPolicies) }
