package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// fillSlot does one run after another, until ctx ends or the machine fails.
func (s *shift) fillSlot(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := s.take(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// next asks for one run only: any that were fetched ahead would wait here while other workers idle.
func (s *shift) next(ctx context.Context) jetstream.Msg {
	if consumer := s.consumer.Load(); consumer != nil {
		limited, cancel := context.WithTimeout(ctx, s.beat())
		defer cancel()
		began := time.Now()
		if m, err := (*consumer).Next(jetstream.FetchContext(limited)); err == nil || time.Since(began) > s.pause() {
			return m
		}
	}
	_ = sleep(ctx, s.pause()/8)
	return nil
}

// take sees one run through, if the queue has one.
func (s *shift) take(ctx context.Context) error {
	s.floor.RLock()
	unlock := s.floor.RUnlock
	defer func() { unlock() }()
	m := s.next(ctx)
	if m == nil {
		return nil
	}
	var run remote.Run
	if err := json.Unmarshal(m.Data(), &run); err != nil {
		return fmt.Errorf("reading a run from the queue: %w", err)
	}
	defer s.hold(m)()
	a := attempt{Version: s.version, Key: run.Key, ID: rand.Text()}
	v, err := s.ask(ctx, topicStart, a)
	if v == goAlone {
		unlock()
		s.floor.Lock()
		unlock, a.Alone = s.floor.Unlock, true
		v, err = s.ask(ctx, topicStart, a)
	}
	if v == proceed {
		err = s.carryOut(ctx, run, a)
	}
	if err == nil {
		_ = m.Ack() // if this is lost, the next worker is told that the run is settled
		return nil
	}
	// A signal, a full disk or too little memory here is no fault of the run's.
	_, _ = s.request(context.WithoutCancel(ctx), s.channel.subject(topicLeave), encode(a))
	_ = m.Nak() // if this is lost, the lease runs out
	return err
}

// hold renews the lease on a run until release is called.
func (s *shift) hold(m jetstream.Msg) (release func()) {
	held, release := context.WithCancel(context.Background())
	go func() {
		for sleep(held, s.beat()) == nil {
			_ = m.InProgress()
		}
	}()
	return release
}

// ask repeats a question until the sweep gives its verdict or ctx ends.
func (s *shift) ask(ctx context.Context, t topic, a attempt) (verdict, error) {
	question := encode(a)
	for {
		if answer, err := s.request(ctx, s.channel.subject(t), question); err == nil && verdict(answer) != fetching {
			return verdict(answer), nil
		}
		if err := sleep(ctx, s.pause()); err != nil {
			return "", err
		}
	}
}

// carryOut keeps a run's result until the sweep has stored it.
func (s *shift) carryOut(ctx context.Context, run remote.Run, a attempt) error {
	result := &spool{limit: s.inlineLimit()}
	defer result.close()
	if err := s.do(ctx, run, result); err != nil {
		return err
	}
	a.Inline = result.memory.Bytes()
	for {
		if result.file != nil {
			if err := s.transfer(ctx, func() (err error) {
				a.Stored, err = s.upload(ctx, s.channel, result.file, result.size)
				return err
			}); err != nil {
				return fmt.Errorf("sending a result of %d bytes: %w", result.size, err)
			}
		}
		if v, err := s.ask(ctx, topicResult, a); v != resend {
			return err
		}
	}
}
