package resilience

// Load is how busy a provider's limiter is.
type Load struct {
	InFlight, Queued int
	// Concurrency is the limit in force, or Unlimited.
	Concurrency int
}

// Load returns the present load.
func (p *Provider) Load() Load {
	p.lock()
	defer p.unlock()
	return Load{InFlight: p.limiter.inFlight, Queued: p.limiter.queue.Len(), Concurrency: p.limiter.concurrency()}
}
