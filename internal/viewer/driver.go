package viewer

import (
	"cmp"
	"context"
	"time"

	"github.com/shoal-ecs/shoal"
)

// These are the percentages of a run at full speed that each kind of watching may take.
const (
	cloneShare  = 2
	sampleShare = 2
	frameShare  = 5
)

const (
	// shortestFrame is how long a picture stands at least, while the run plays.
	shortestFrame = 25 * time.Millisecond
	// catchUp is how far a run may fall behind its speed and make that up, as timers are coarse.
	catchUp = 20 * time.Millisecond
)

// A chore is work between ticks that is put off while it would slow the run too much. It belongs to the driver.
type chore struct {
	done time.Time
	// took is the shorter of the last two times, so that one stall of the machine leaves no long gap.
	took, latest time.Duration
}

func (c *chore) do(f func()) {
	began := time.Now()
	f()
	c.done = time.Now()
	c.took, c.latest = min(c.done.Sub(began), cmp.Or(c.latest, time.Hour)), c.done.Sub(began)
}

// due reports whether it fits in the time to spare, or within its share. It costs extra elsewhere.
func (c *chore) due(spare, extra, share time.Duration) bool {
	return spare > c.took || time.Since(c.done) > (c.took+extra)*100/share
}

// A driver is the goroutine that has a session's world.
type driver struct {
	session *Session
	*run
	inquiry           *inquiry
	asks              int // the number of the order that the inquiry answers
	sampling, drawing chore
	nextTick          time.Time
}

// begin publishes a new run.
func (d *driver) begin(subject *Subject) {
	s := d.session
	d.endInquiry()
	d.run = nil // its clones can go before the next are made
	d.run = newRun(subject, s.budget)
	s.update(func(state *State) {
		s.orders, s.frame, s.samples, s.story = orders{}, nil, nil, nil
		*state = State{
			Session: state.Session, Version: state.Version, Speed: state.Speed, Frames: state.Frames, Stories: state.Stories,
			Run: d.id, First: d.first, Budget: s.budget,
			Draws: d.Draw != nil, Setup: d.Setup, Command: d.Command,
		}
		d.show(state, true)
	})
}

func (d *driver) drive(ctx context.Context) {
	defer d.endInquiry()
	s := d.session
	for ctx.Err() == nil {
		s.mu.Lock()
		state, o, painted := s.state, s.orders, s.painted
		s.mu.Unlock()
		switch {
		case o.ask != shoal.Entity{} || d.inquiry != nil:
			d.ask(ctx, o)
		case o.seeking || !d.standsAt(state.Tick): // a pause may call a seek off halfway
			d.seek(ctx, state.Goal)
		case state.Playing:
			d.play(ctx, state.Speed, painted)
		case d.needsSample() || d.needsFrame():
			d.refresh()
		default:
			d.rest(ctx, nil)
		}
	}
}

// show copies the run into the state. Unless it is settled, the world is on its way and not to be shown. It needs s.mu.
func (d *driver) show(state *State, settled bool) {
	s := d.session
	state.Frontier, state.Stopped, state.Failure, state.Notices = d.frontier, d.Stopped, d.failure, d.notices
	state.Clones, state.Bytes, state.Replaying = len(d.timeline.clones), d.timeline.bytes, d.tick()
	if settled {
		state.Tick, state.Entities = d.tick(), d.World.Len()
	}
	if d.broken && d.canRewind() && !s.orders.seeking {
		s.seek(state, d.frontier)
	}
	if state.Sample, s.samples = d.sample, d.series.samples; s.frame != d.frame {
		s.frame, s.painted = d.frame, 0
		state.Frames++
	}
	s.showActivity(state)
}

func (d *driver) publish(settled bool) {
	d.session.update(func(state *State) { d.show(state, settled) })
}

// rest serves one call, or waits for an order or the alarm.
func (d *driver) rest(ctx context.Context, alarm <-chan time.Time) {
	select {
	case call := <-d.session.calls:
		call(d)
	case <-d.session.wake:
	case <-alarm:
	case <-ctx.Done():
	}
}

// refresh does one thing that a paused run lacks, so that an order need not wait for both.
func (d *driver) refresh() {
	if d.needsSample() {
		d.sampling.do(d.measure)
	} else {
		d.drawing.do(d.draw)
	}
	d.publish(true)
}

func (d *driver) seek(ctx context.Context, goal uint64) {
	frontier := d.frontier
	if d.tick() == frontier && goal > frontier && d.needsSample() && !d.broken { // quick steps leave no gap in the charts
		d.sampling.do(d.measure)
	}
	if d.approach(ctx, goal) {
		d.publish(d.frontier > frontier && !d.broken)
		return
	}
	d.session.update(func(state *State) {
		if state.Goal == goal {
			d.session.orders.seeking = false
		}
		d.show(state, true)
	})
}

func (d *driver) play(ctx context.Context, speed float64, painted time.Duration) {
	if d.atEnd() {
		d.session.update(func(state *State) { state.Playing = false })
		return
	}
	var period time.Duration
	if speed > 0 {
		period = time.Duration(float64(time.Second) / speed)
	}
	// The next tick is due a period after the last, whatever the speed was then.
	due := d.nextTick.Add(period)
	if d.doChores(due, painted) {
		return
	}
	if wait := time.Until(due); wait > 0 {
		d.rest(ctx, time.After(wait))
		return
	}
	if d.nextTick = due; time.Since(due) > catchUp {
		d.nextTick = time.Now()
	}
	d.advance(ctx)
	d.publish(true)
	d.serveWaiting()
}

// doChores does one chore that is due, and reports whether it did.
func (d *driver) doChores(tickDue time.Time, painted time.Duration) bool {
	spare := time.Until(tickDue)
	switch {
	case d.needsSample() && (d.series.wants(d.tick()) || time.Since(d.sampling.done) > shortestFrame) && d.sampling.due(spare, 0, sampleShare):
		d.sampling.do(d.measure)
	case d.needsFrame() && (painted > 0 || d.frame == nil) && time.Since(d.drawing.done) > shortestFrame &&
		// Painting takes only one core, but the other workers soon wait for the one that has lost it.
		d.drawing.due(spare, painted, frameShare):
		d.drawing.do(d.draw)
	default:
		return false
	}
	d.publish(true)
	return true
}

// serveWaiting serves a few calls between two ticks: enough for some tabs, and too few to stall the run.
func (d *driver) serveWaiting() {
	const most = 8
	for range most {
		if d.broken && d.canRewind() {
			return
		}
		select {
		case call := <-d.session.calls:
			call(d)
		default:
			return
		}
	}
}

// ask takes the next step of an inquiry. The order to seek, which came with it, then brings the world back.
func (d *driver) ask(ctx context.Context, o orders) {
	s := d.session
	switch {
	case d.inquiry != nil && d.asks != o.asks:
		d.endInquiry()
		s.update(func(state *State) { s.orders.seeking = true; s.showActivity(state) })
	case d.inquiry == nil:
		d.inquiry, d.asks = d.inquire(o.ask), o.asks
	case d.inquiry.step(ctx, d.run):
		d.publish(false)
	default:
		story := d.inquiry.finish(d.run)
		d.inquiry = nil
		s.update(func(state *State) {
			if s.story, s.orders.seeking = story, true; s.orders.asks == d.asks {
				s.orders.ask = shoal.Entity{}
			}
			state.Stories++
			d.show(state, false)
		})
	}
}

func (d *driver) endInquiry() {
	if d.inquiry != nil {
		d.inquiry.stop()
		d.inquiry = nil
	}
}
