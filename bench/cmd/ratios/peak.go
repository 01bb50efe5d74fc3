package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

// A process has only one peak of memory, so each side runs in a child. This
// variable makes the command such a child, and holds a size and a number of
// workers, which is 0 for plain Go; or what a sweep has many of, and how many.
const peakVariable = "SHOAL_RATIOS_PEAK"

// A peak is a child's report. It is a plain value.
type peak struct {
	Bytes   float64
	Metrics work.Metrics
}

func peakModel() work.Model { return work.Models()[0] }

func peakRow(workers int) row {
	return row{
		heading: "Peak memory of a process that sets a huge model up and runs its first ticks: Shoal's over plain Go's; one sample",
		name:    fmt.Sprintf("memory/%s/size=huge/workers=%d", peakModel().Name, workers),
		measure: func(int) (figure, error) { return comparePeaks("huge", workers) },
	}
}

func comparePeaks(size string, workers int) (figure, error) {
	ours, oursErr := childPeak(size, workers)
	twin, twinErr := childPeak(size, 0)
	if err := errors.Join(oursErr, twinErr); err != nil {
		return figure{}, err
	}
	f := figure{value: ours.Bytes / twin.Bytes, detail: fmt.Sprintf("%.0f MB over %.0f MB", ours.Bytes/1e6, twin.Bytes/1e6)}
	return f, peakModel().Agree(size, ours.Metrics, twin.Metrics)
}

func childPeak(size string, workers int) (p peak, err error) {
	err = askChild(fmt.Sprint(size, " ", workers), &p)
	return p, err
}

func askChild[T peak | tinyPeak](order string, answer *T) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(self)
	child.Env, child.Stderr = append(os.Environ(), peakVariable+"="+order), os.Stderr
	report, err := child.Output()
	if err == nil {
		err = json.Unmarshal(report, answer)
	}
	return err
}

// reportPeak is all that a child does.
func reportPeak(order string, out io.Writer) error {
	var (
		size    string
		workers int
		sim     work.Simulation
	)
	m := peakModel()
	_, err := fmt.Sscan(order, &size, &workers)
	switch {
	case err == nil && (size == "replicates" || size == "points"):
		return reportTiny(size, workers, out)
	case err != nil || size != "huge" && size != "large" || workers < 0:
		return fmt.Errorf("%s is %q, and is only for the command's own use; unset it", peakVariable, order)
	case workers == 0:
		sim, err = m.Plain(size, 1)
	default:
		sim, err = m.Shoal(size, 1, workers)
	}
	if err == nil {
		err = sim.Run(m.HugeTicks)
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(peak{peakBytes(), sim.Metrics()})
}

// peakBytes returns the most memory that was ever resident, where the system
// says so as Linux does, and otherwise all that the runtime has asked it for.
func peakBytes() float64 {
	if resident := peakOf(os.Getpid()); resident > 0 {
		return resident
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.Sys)
}

// peakOf returns the most memory that a running process has had resident, or 0 if the system does not say.
func peakOf(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return 1024 * kibibytes
}
