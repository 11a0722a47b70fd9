package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	handler                                     http.Handler
	requests, refusals, panics, steps, episodes prometheus.Counter
	stepSeconds, resetSeconds, adviseSeconds    prometheus.Counter
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Namespace: "hamelin", Name: name, Help: help})
	}
	gauge := func(name, help string, read func() int) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Namespace: "hamelin", Name: name, Help: help}, func() float64 {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			return float64(read())
		})
	}
	gauge("connections", "Open client connections.", func() int { return len(s.sessions) })
	gauge("reserved_bytes", "Memory reserved for batches.", func() int { return s.reserved })
	return &metrics{
		handler:       promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests:      counter("requests_total", "Requests received."),
		refusals:      counter("refused_requests_total", "Requests answered with an error."),
		panics:        counter("panics_total", "Connections ended by a fault in the server."),
		steps:         counter("env_steps_total", "Steps taken, counting each env."),
		stepSeconds:   counter("step_seconds_total", "Time spent stepping batches."),
		resetSeconds:  counter("reset_seconds_total", "Time spent resetting and restoring batches."),
		adviseSeconds: counter("advise_seconds_total", "Time spent on built-in policies' advice."),
		episodes:      counter("episodes_total", "Episodes that clients have played to their end."),
	}
}
