package simulation

import (
	"errors"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/runner"
)

// errand is a task as a scenario describes it.
type errand struct {
	name  string
	turns []turn
	// start is when the task is created, and deadline when it runs out of time, if ever.
	start, deadline time.Duration
	resumes         *v1alpha1.ResumeFrom
	// fails has the model's provider reject the turn after the last, so that the task undoes its writes.
	fails bool
	// wordy replies do not fit in status.
	wordy bool
}

// task stands in for the controller, and for whoever edits the object.
type task struct {
	errand
	world   *world
	changed chan struct{}

	// The rest is guarded by the world's lock.
	process *process
	// lineage has every process that the task has had.
	lineage    []*process
	assignment *runner.Assignment
	fresh      bool
	// asked counts the requests to the model by step.
	asked      map[int]int
	backup     *cluster
	restored   bool
	restoredAt time.Time
	// entries and state are as of the last time that the stored journal was read.
	entries []journal.Entry
	state   *agent.State
}

func (t *task) object() *v1alpha1.AgentTask { return t.world.api.tasks[t.name] }

func (t *task) store(object *v1alpha1.AgentTask) {
	object.ResourceVersion = t.world.api.nextVersion()
	t.world.api.tasks[t.name] = object
	t.world.page(t)
	t.wake()
}

func (t *task) wake() {
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *task) newUID() types.UID { return types.UID(t.name + "-" + t.world.api.nextVersion()) }

// drive runs the task whenever it is due, and on a new process whenever one has been silent for too long.
func (t *task) drive() {
	w := t.world
	time.Sleep(t.start)
	w.locked(func() {
		t.fresh, t.process = true, t.spawn()
		t.store(&v1alpha1.AgentTask{
			Namespace: "shop", Name: t.name, UID: t.newUID(), Generation: 1,
			Spec: v1alpha1.AgentTaskSpec{ResumeFrom: t.resumes},
		})
	})
	for w.ctx.Err() == nil {
		var (
			p      *process
			object *v1alpha1.AgentTask
			silent bool
			wait   time.Duration
		)
		w.locked(func() {
			if p, object, silent = t.process, t.object(), t.process.silent; object != nil {
				wait = t.dueIn(object)
			}
		})
		switch {
		case object == nil, object.Status.Phase.Finished():
			return
		case silent:
			<-p.evicted
			w.locked(func() { t.fresh, t.process = false, t.spawn() })
		case wait > 0:
			select {
			case <-t.changed:
			case <-time.After(wait):
			case <-w.ctx.Done():
			}
		default:
			t.run(p, object)
		}
	}
}

func (t *task) dueIn(object *v1alpha1.AgentTask) time.Duration {
	switch status := object.Status; {
	case status.Checkpoint == nil, status.Checkpoint.Owner != "", status.Checkpoint.TaskUID != object.UID,
		status.ObservedGeneration != object.Generation, !t.restoredAt.IsZero():
		return 0
	case status.WaitingUntil != nil:
		return time.Until(status.WaitingUntil.Time)
	case status.Phase == v1alpha1.PhaseSuspended:
		return horizon
	case status.Phase == v1alpha1.PhasePending:
		if source := t.world.api.tasks[t.resumes.TaskRef.Name]; source == nil || !source.Status.Phase.Finished() {
			return time.Minute
		}
	}
	return 0
}

// run returns when the run does, or when its process is given up for dead.
func (t *task) run(p *process, object *v1alpha1.AgentTask) {
	w := t.world
	assignment := &runner.Assignment{Task: object.DeepCopy(), Owner: p.identity}
	w.locked(func() {
		assignment.Fresh, assignment.RestoredAt = t.fresh && object.Status.Checkpoint == nil, t.restoredAt
		t.fresh, t.assignment = false, assignment
	})
	ended := make(chan error, 1)
	w.busy.Go(func() {
		err := p.runner.Run(p.life, assignment)
		w.locked(func() { t.ended(p, assignment, err) })
		ended <- err
	})
	select {
	case err := <-ended:
		if err != nil {
			time.Sleep(200 * time.Millisecond)
		}
	case <-p.evicted:
	}
}

func (t *task) ended(p *process, assignment *runner.Assignment, err error) {
	switch {
	case err == nil:
		if t.restoredAt.Equal(assignment.RestoredAt) {
			t.restoredAt = time.Time{}
		}
		t.auditStatus()
	case p.life.Err() != nil:
	case errors.Is(err, checkpoint.ErrLost), errors.Is(err, checkpoint.ErrGone):
		t.world.note("%s stops: %v", p.identity, err)
	default:
		t.world.violate("the run of %s on %s failed: %v", t.name, p.identity, err)
	}
}

// edit changes the spec. The watch brings the news a little later, and not to a process that has fallen silent.
func (t *task) edit(change func(*v1alpha1.AgentTaskSpec)) {
	if t.object() == nil {
		return
	}
	edited := t.object().DeepCopy()
	change(&edited.Spec)
	edited.Generation++
	t.store(edited)
	t.world.later(t.world.between(time.Microsecond, 10*time.Millisecond), func() {
		if t.assignment != nil && !t.process.silent {
			t.assignment.Observe(edited)
		}
	})
}

// remove deletes the task. Its process finds out only when it next saves.
func (t *task) remove() {
	delete(t.world.api.tasks, t.name)
	t.wake()
}

// restoration is a way to bring a task back from a backup.
type restoration string

const (
	byVelero      restoration = "by Velero"
	withoutStatus restoration = "by Velero, without status"
	// ofEtcd takes the Receipts back too, stops every process, and starts one with --restored. It is for a task on its own.
	ofEtcd restoration = "of etcd"
)

func (t *task) backUp() {
	api := &t.world.api
	t.backup = &cluster{tasks: maps.Clone(api.tasks), receipts: maps.Clone(api.receipts)}
}

func (t *task) restore(how restoration) {
	if t.backup == nil || t.object() == nil || t.object().Status.Phase.Finished() {
		return
	}
	object := t.backup.tasks[t.name].DeepCopy()
	// The worst that can come back: an old journal with every answer that has been given since.
	object.Spec, object.Generation = t.object().Spec, t.object().Generation
	if how == ofEtcd {
		t.world.api.receipts, t.restoredAt = maps.Clone(t.backup.receipts), time.Now()
		for _, p := range t.lineage {
			p.crash()
		}
	} else {
		object.UID, object.Labels = t.newUID(), map[string]string{"velero.io/restore-name": "nightly"}
	}
	if how == withoutStatus {
		object.Status = v1alpha1.AgentTaskStatus{}
	}
	t.restored = true
	t.store(object)
}

// read folds the stored journal.
func (t *task) read() (readable bool) {
	store := checkpoint.Store{Segments: storedSegments{api: &t.world.api}}
	entries, err := store.Read(t.world.ctx, t.object())
	if err == nil {
		t.entries = entries
		t.state, err = agent.Fold(entries)
	}
	if err != nil {
		t.world.violate("the journal of %s cannot be read: %v", t.name, err)
	}
	return err == nil
}
