package resilience_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/resilience"
)

var suite *testing.T

// virtualClock is virtual inside virtually.
var virtualClock = clock.RealClock{}

func TestResilience(t *testing.T) {
	suite = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "Resilience")
}

// virtually runs body in virtual time, which passes whenever every goroutine waits.
func virtually(body func(ctx context.Context)) {
	var failure any
	synctest.Test(suite, func(*testing.T) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		defer func() { failure = recover() }()
		body(ctx)
	})
	if failure != nil {
		panic(failure)
	}
}

// spec is an It in virtual time.
func spec(text string, body func(ctx context.Context)) bool {
	GinkgoHelper()
	return It(text, func() { virtually(body) })
}

func seeded(seed uint64) func() float64 {
	var mu sync.Mutex
	source := rand.New(rand.NewPCG(seed, seed))
	return func() float64 {
		mu.Lock()
		defer mu.Unlock()
		return source.Float64()
	}
}

func failure(class fault.Class) *fault.Fault { return &fault.Fault{Class: class} }

func throttled(wait time.Duration) *fault.Fault {
	return &fault.Fault{Class: fault.RateLimited, StatusCode: 429, RetryAfter: wait, NotApplied: true}
}

// server is a link with a scripted provider behind it.
type server struct {
	resilience.Link
	provider *resilience.Provider
	// reply answers call n, counted from 0. It may sleep.
	reply func(n int) *fault.Fault
	spent resilience.Spent

	mu       sync.Mutex
	born     time.Time
	times    []time.Duration
	attempts []resilience.Attempt
}

// newServer gives these replies in turn, and then the last for ever. Its jitter is always one half.
func newServer(name string, replies ...*fault.Fault) *server {
	s := serverWith(name, resilience.Limits{}, func() float64 { return 0.5 })
	s.script(replies...)
	return s
}

func serverWith(name string, limits resilience.Limits, random func() float64) *server {
	provider := resilience.NewProvider(virtualClock, name, limits, resilience.WithRandom(random))
	return &server{ID: name, Gate: provider.Gate(name), provider: provider, born: time.Now()}
}

func (s *server) script(replies ...*fault.Fault) {
	first := s.calls()
	s.reply = func(n int) *fault.Fault {
		if len(replies) == 0 {
			return nil
		}
		return replies[min(n-first, len(replies)-1)]
	}
}

func (s *server) takes(latency time.Duration) *server {
	reply := s.reply
	s.reply = func(n int) *fault.Fault {
		time.Sleep(latency)
		return reply(n)
	}
	return s
}

func (s *server) calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.times)
}

func (s *server) state() resilience.State { return s.Gate.Snapshot().State }

// neverOpens takes the breaker out of a test.
func (s *server) neverOpens() *server {
	s.Gate.Steer(resilience.Steering{Override: resilience.Override{Mode: resilience.Force}})
	return s
}

func (s *server) trip() {
	s.Gate.Follow(resilience.Position{
		State:       resilience.Open,
		Transitions: s.Gate.Snapshot().Transitions + 1,
		NextProbe:   time.Now().Add(time.Hour),
		Fault:       failure(fault.Overloaded),
	})
}

func (s *server) try(a resilience.Attempt) (resilience.Spent, error) {
	s.mu.Lock()
	n := len(s.times)
	s.times, s.attempts = append(s.times, time.Since(s.born)), append(s.attempts, a)
	s.mu.Unlock()
	if f := s.reply(n); f != nil {
		return resilience.Spent{}, fmt.Errorf("calling %s: %w", s.ID, f)
	}
	return s.spent, nil
}

func chain(servers ...*server) resilience.Walk {
	w := resilience.Walk{Try: func(_ context.Context, a resilience.Attempt) (resilience.Spent, error) {
		return servers[a.Link].try(a)
	}}
	for _, s := range servers {
		w.Links = append(w.Links, s.Link)
	}
	return w
}

// once makes a single attempt, if the gate admits one.
func once(ctx context.Context, s *server) resilience.Result {
	w := chain(s)
	w.Links[0].Policy.MaxAttempts = 1
	return run(ctx, w)
}

func run(ctx context.Context, w resilience.Walk) resilience.Result {
	result, err := w.Run(ctx)
	if err != nil {
		panic(err)
	}
	return result
}

// from continues a walk from a cursor that has been through the journal.
func from(w resilience.Walk, cursor resilience.Cursor) resilience.Walk {
	stored, err := json.Marshal(cursor)
	if err == nil {
		w.Cursor = resilience.Cursor{}
		err = json.Unmarshal(stored, &w.Cursor)
	}
	if err != nil {
		panic(err)
	}
	return w
}

// finish runs a walk again whenever it is due, or a breaker that it waits for has room, until it is not parked.
func finish(ctx context.Context, w resilience.Walk) resilience.Result {
	for {
		result := run(ctx, w)
		if result.Verdict != resilience.Parked {
			return result
		}
		for time.Now().Before(result.Until) {
			time.Sleep(min(time.Until(result.Until), time.Second))
			if hasRoom(w, result.Breakers) {
				break
			}
		}
		w = from(w, result.Cursor)
	}
}

func hasRoom(w resilience.Walk, breakers []string) bool {
	for _, link := range w.Links {
		for _, name := range breakers {
			if link.Gate.Name() == name && link.Gate.Snapshot().Room > 0 {
				return true
			}
		}
	}
	return false
}

func together(n int, each func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { each(i) })
	}
	wg.Wait()
}

func seconds(values ...float64) []time.Duration {
	durations := make([]time.Duration, len(values))
	for i, v := range values {
		durations[i] = time.Duration(v * float64(time.Second))
	}
	return durations
}

func servedBy(link int) OmegaMatcher {
	return And(HaveField("Verdict", resilience.Served), HaveField("Link", link))
}

func ended(verdict resilience.Verdict, class fault.Class) OmegaMatcher {
	return And(HaveField("Verdict", verdict), HaveField("Fault.Class", class))
}

func parkedFor(reason string, wait time.Duration) OmegaMatcher {
	return And(HaveField("Verdict", resilience.Parked), HaveField("Reason", reason),
		HaveField("Until", BeTemporally("==", time.Now().Add(wait))))
}
