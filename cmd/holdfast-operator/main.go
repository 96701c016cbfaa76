// Holdfast-operator runs AgentTasks.
package main

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"runtime"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"go.opentelemetry.io/otel"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	_ "holdfast.dev/holdfast/internal/bucket/drivers"
	"holdfast.dev/holdfast/internal/operator"
	"holdfast.dev/holdfast/internal/pacing"
	"holdfast.dev/holdfast/internal/version"
)

// logLevels stops at debug: further down, client-go logs the bodies of responses, and with them Secrets.
var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "error": slog.LevelError}

func main() {
	options := operator.DefaultOptions()
	options.AddFlags(pflag.CommandLine)
	levelName := pflag.String("log-level", "info", "How much to log: debug, info or error.")
	showVersion := pflag.Bool("version", false, "Print the version and exit.")
	pflag.CommandLine.AddGoFlagSet(flag.CommandLine) // It has --kubeconfig.
	pflag.Parse()
	if *showVersion {
		fmt.Println("holdfast-operator", version.String())
		return
	}
	level, known := logLevels[*levelName]
	if !known {
		fmt.Fprintf(os.Stderr, "--log-level must be debug, info or error, not %q\n", *levelName)
		os.Exit(2)
	}

	ballast := pacing.Start()
	log := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	ctrllog.SetLogger(log)
	klog.SetLogger(log)
	otel.SetLogger(log.V(1))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Error(err, "Tracing failed") }))
	log.Info("Starting", "version", version.String())
	cluster, err := config.GetConfig()
	if err == nil {
		err = operator.Run(logr.NewContext(signals.SetupSignalHandler(), log), cluster, options)
	}
	runtime.KeepAlive(ballast)
	if err != nil {
		log.Error(err, "The operator has stopped")
		os.Exit(1)
	}
}
