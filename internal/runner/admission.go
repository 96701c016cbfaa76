package runner

import (
	"maps"
	"slices"
	"time"
)

const (
	// The last tenth of the room is kept for namespaces with fewer than smallShare running. Urgent tasks may use half of it.
	reservePercent = 10
	smallShare     = 4
	// measureEvery is how often the running journals are added up.
	measureEvery = 250 * time.Millisecond

	// trialGrace is how long calls in flight may hold up a trial.
	trialGrace = 10 * time.Second
	// maxTrials is how many rounds a crowd of suspects is tried in. Up to this many, each runs alone.
	maxTrials = 8
)

// dispatch starts queued tasks while there is room. The lock is held.
func (p *Pool) dispatch() {
	if p.draining {
		if p.idle != nil && len(p.running) == 0 {
			close(p.idle)
			p.idle = nil
		}
		return
	}
	if p.ctx == nil || len(p.tickets) == len(p.running) {
		return
	}
	owner, healthy := p.Owner()
	if !healthy || p.holdTrials(owner) {
		return
	}
	for lane := range p.queues {
		for {
			t, found := p.queues[lane].Pop(func(namespace string) (int, bool) { return p.perNamespace[namespace], p.hasRoom(lane, namespace) })
			if !found {
				break
			}
			if p.queued(t) {
				p.start(t, owner)
			}
		}
	}
}

// queued is false for a ticket that has started from another lane, or has been withdrawn.
func (p *Pool) queued(t *ticket) bool { return t.stop == nil && p.tickets[t.key] == t }

func (p *Pool) hasRoom(lane int, namespace string) bool {
	tasks, bytes := p.MaxTasks, p.MaxBytes
	if p.perNamespace[namespace] >= smallShare {
		barred := reservePercent
		if lane == urgent {
			barred /= 2 // A crash can hand over more of one namespace's tasks than there is room for.
		}
		tasks, bytes = tasks-tasks*barred/100, bytes-bytes*int64(barred)/100
	}
	return len(p.running) < tasks && (p.bytes < bytes || p.perNamespace[namespace] == 0)
}

// keepMeasuring adds up the journals, which grow, for as long as any task runs. The lock is held.
func (p *Pool) keepMeasuring() {
	if p.measuring || len(p.running) == 0 {
		return
	}
	p.measuring = true
	p.Clock.AfterFunc(measureEvery, func() {
		go p.change(func() {
			p.measuring, p.bytes = false, 0
			for t := range p.running {
				p.bytes += t.size()
			}
			p.shed()
			p.keepMeasuring()
		})
	})
}

// shed sends the newest tasks back to the queue while the rest would still fill the memory, so that none returns at
// once. It spares a namespace's last task, and every namespace that is within its share.
func (p *Pool) shed() {
	if p.bytes <= p.MaxBytes {
		return
	}
	type holding struct {
		tasks int
		bytes int64
	}
	staying := slices.DeleteFunc(slices.Collect(maps.Keys(p.running)), func(t *ticket) bool { return t.yielding })
	slices.SortFunc(staying, func(a, b *ticket) int { return b.since.Compare(a.since) })
	held, excess := map[string]holding{}, -p.MaxBytes
	count := func(t *ticket, sign int) {
		own, bytes := held[t.key.Namespace], int64(sign)*t.size()
		held[t.key.Namespace], excess = holding{own.tasks + sign, own.bytes + bytes}, excess+bytes
	}
	for _, t := range staying {
		count(t, +1)
	}
	for _, t := range staying {
		if own := held[t.key.Namespace]; own.tasks > 1 && own.bytes > p.MaxBytes/int64(len(held)) && t.size() <= excess {
			count(t, -1)
			t.yielding = true
			t.Yield(false)
		}
	}
}

// holdTrials runs tasks that have been through two crashes with nothing else beside them, so that a third crash
// shows which is to blame. A crowd is tried in groups first: only one that ran alone can be convicted.
// It reports whether all other tasks must wait.
func (p *Pool) holdTrials(owner string) bool {
	p.suspects = slices.DeleteFunc(p.suspects, func(t *ticket) bool { return !p.queued(t) })
	if p.onTrial > 0 || len(p.suspects) == 0 {
		p.trialSize = min(p.trialSize, len(p.suspects))
		return p.onTrial > 0
	}
	if len(p.running) > 0 {
		p.yieldAll(trialGrace)
		return true
	}
	p.trialSize = max(p.trialSize, min((len(p.suspects)+maxTrials-1)/maxTrials, p.MaxTasks))
	// Those who have been through the most crashes were in the group that crashed, and go on in smaller ones.
	slices.SortStableFunc(p.suspects, func(a, b *ticket) int { return int(b.Crashes() - a.Crashes()) })
	size := p.trialSize
	if worst := p.suspects[0].Crashes(); worst >= maxCrashes {
		peers := 0
		for peers < len(p.suspects) && p.suspects[peers].Crashes() == worst {
			peers++
		}
		size = (peers + maxTrials - 1) / maxTrials
	}
	for _, t := range p.suspects[:min(size, len(p.suspects))] {
		t.Alone, t.onTrial = size == 1, true
		t.Progressed = func() { go p.change(func() { p.acquit(t) }) }
		p.onTrial++
		p.start(t, owner)
	}
	return true
}

func (p *Pool) acquit(t *ticket) {
	if t.onTrial {
		t.onTrial = false
		p.onTrial--
	}
}
