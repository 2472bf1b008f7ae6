package worker

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "serve" {
		os.Exit(m.Run())
	}
	_ = Serve(func(request string) any {
		switch fmt.Print("a driver's chatter"); request {
		case "crash":
			panic("broken driver")
		case "hang":
			time.Sleep(time.Hour)
		}
		return "did " + request
	})
}

func TestAFaultCostsOneAnswer(t *testing.T) {
	w := &Worker{Args: []string{"serve"}}
	defer w.Stop()
	for _, c := range [][2]string{{"a", "did a"}, {"crash", "broken driver"}, {"b", "did b"}, {"hang", "no answer"}, {"c", "did c"}} {
		w.Timeout = map[bool]time.Duration{true: 50 * time.Millisecond, false: time.Minute}[c[0] == "hang"]
		var answer string
		if err := w.Ask(t.Context(), c[0], &answer); !strings.Contains(fmt.Sprint(answer, err), c[1]) {
			t.Errorf("%s: got %q and %v", c[0], answer, err)
		}
	}
}
