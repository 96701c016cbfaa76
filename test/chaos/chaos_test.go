//go:build chaos

// Package chaos_test runs replicas of the built operator under load, disrupts them and their cluster, and judges by the
// tool server's own books. The seed fixes the order of disruptions and the faults' odds, but not their timing.
package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/test/harness"
)

var (
	seed      = flag.Uint64("seed", 1, "The seed of the disruptions and faults.")
	minKills  = flag.Int("kills", 8, "How many replicas to kill, at least.")
	minWrites = flag.Int("writes", 300, "How many writes to make, at least.")
)

// quietPatience is how long tasks have to finish once the disruptions have ended.
const quietPatience = 3 * time.Minute

func TestChaos(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Chaos")
}

var _ = It("loses no task and repeats no write, whatever happens to the processes", func(ctx context.Context) {
	random, start := rand.New(rand.NewPCG(*seed, 0)), time.Now()
	cluster := harness.Start()
	w, books := cluster.NewWorld(), newBooks(*seed)
	provide(w, books)
	replicas := startFleet(cluster)
	load := startLoad(w, books)
	d := &disruptor{fleet: replicas, load: load, random: random, counts: map[string]int{}}

	drain := func() {
		GinkgoHelper()
		load.setCreating(false)
		Eventually(ctx, load.unfinished).WithTimeout(quietPatience).WithPolling(250*time.Millisecond).Should(BeEmpty(), "stuck tasks")
	}

	// A leak ends with its process, so only a replica that is never restarted can show one.
	By("killing one replica again and again, while the rest live through every other disruption")
	d.mortal, d.pausable = everyReplica[:1], everyReplica[1:]
	others := d.others()
	for _, disrupt := range others {
		d.kill()
		disrupt()
	}
	By("finding no goroutine left of any task in those that lived")
	drain()
	replicas.expectIdle()

	By("killing any replica, with other disruptions now and then")
	d.mortal, d.pausable = everyReplica, everyReplica
	load.setCreating(true)
	d.awaitWrites()
	for d.counts["kill"] < *minKills || books.total() < *minWrites {
		d.kill()
		if random.IntN(6) == 0 {
			others[random.IntN(len(others))]()
		}
	}
	By("restoring an older etcd")
	d.restoreEtcd()

	By("waiting for every task to finish")
	drain()
	load.stop()
	summary := audit(ctx, w, load, books)

	By("finding no goroutine left of any task")
	replicas.expectIdle()
	replicas.stop()
	cluster.ExcuseDenials()
	fmt.Printf("\nseed %d, %s: %d writes, %s, %d questions answered; %v\n",
		*seed, time.Since(start).Round(time.Second), books.total(), summary, load.answered.Load(), d.counts)
})
