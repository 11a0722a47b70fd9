package radio

import (
	"bytes"
	"strings"
	"testing"
)

var examples = map[string]Message{
	"\x00\x00\x01\x02\x00\x00\x00\x0214":           {258, Sentence{HelpMe, NoID}},
	"\x00\x00\x00\x07\x00\x00\x00\x0c000000004802": {7, Sentence{BuriedDeeply, 4802}},
	"\x7f\xff\xff\xff\x00\x00\x00\x0c999999999999": {1<<31 - 1, Sentence{99, MaxID}},
	"\x00\x00\x00\x01\x00\x00\x00\x0250":           {1, Sentence{FirstTeamKind, NoID}},
	"\x00\x00\x00\x01\x00\x00\x00\x0c400000000000": {1, Sentence{LoadedHuman, 0}},
}

func TestFormatsByteForByte(t *testing.T) {
	for want, message := range examples {
		var back Message
		if got, err := message.AppendBinary(nil); string(got) != want || err != nil {
			t.Errorf("%+v gives %q, %v", message, got, err)
		}
		if err := back.UnmarshalBinary([]byte(want)); back != message || err != nil {
			t.Errorf("%q gives %+v, %v", want, back, err)
		}
	}
}

func TestMalformedIsRefused(t *testing.T) {
	for _, s := range []Sentence{{HelpMe, 3}, {Burns, NoID}, {100, 1}, {60, MaxID + 1}, {60, -2}} {
		if _, err := (Message{1, s}).AppendBinary(nil); err == nil {
			t.Errorf("%+v was encoded", s)
		}
	}
	for _, tail := range []string{"", "\x021", "\x0c14", "\x02+4", "\x0205", "\x0c05 000004802", "\x03141"} {
		if err := new(Message).UnmarshalBinary([]byte("\x00\x00\x00\x01\x00\x00\x00" + tail)); err == nil {
			t.Errorf("%q was decoded", tail)
		}
	}
}

func TestKindsAreNumberedAsProposed(t *testing.T) {
	for kind, number := range map[Kind]Kind{NobodyBuried: 3, NotBurning: 7, Blocked: 8, Passable: 11, HelpMe: 14, RescueAt: 17, Clear: 22,
		WeAreAt: 23, Clearing: 29, WillGoTo: 30, WillClear: 36, LoadedHuman: 40} {
		if kind != number {
			t.Errorf("%q is %d, not %d", Meanings[kind], kind, number)
		}
	}
	for kind := range Kind(Kinds) {
		if words := (Sentence{kind, 1}).Words("X"); strings.Contains(words, "X") == (kind == HelpMe) || kind.Reserved() != (kind > 40 && kind < 50) {
			t.Errorf("kind %d reads %q", kind, words)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	for data := range examples {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m Message
		if m.UnmarshalBinary(data) != nil {
			return
		}
		if again, err := m.AppendBinary(nil); err != nil || !bytes.Equal(again, data) {
			t.Errorf("%q comes back as %q, %v", data, again, err)
		}
	})
}

func TestPrognosesAreTeamKinds(t *testing.T) {
	for depth := range NobodyBuried {
		for _, deadline := range deadlines {
			kind := depth.WithDeadline(deadline)
			if common, back := kind.Prognosis(); kind < FirstTeamKind || kind >= Kinds || common != depth || back != deadline {
				t.Errorf("depth %d with deadline %d is kind %d, read as %d and %d", depth, deadline, kind, common, back)
			}
		}
	}
}
