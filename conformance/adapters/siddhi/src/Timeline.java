import module java.base;

/** The virtual system clock of one app, with the tasks that Siddhi would run on threads of their own. */
final class Timeline {
  /** The kinds of task, in the order in which they run when they are due together. */
  enum TaskKind { WINDOW, ONE_SHOT, PURGE, TRIGGER }

  /** A scheduled action. Tasks of one kind that are due together run in order of sequenceNumber. */
  private record Task(long deadline, TaskKind kind, long sequenceNumber, Object owner, Runnable action, LongUnaryOperator nextDeadline) {}

  private final NavigableSet<Task> tasks =
      new TreeSet<>(Comparator.comparingLong(Task::deadline).thenComparing(Task::kind).thenComparingLong(Task::sequenceNumber));
  private final boolean drivesAppClock;
  private long time;
  private long taskCount;

  /** drivesAppClock is false for an app that declares @app:playback, whose clock only events and the heartbeat advance. */
  Timeline(long startTime, boolean drivesAppClock) {
    this.time = startTime;
    this.drivesAppClock = drivesAppClock;
  }

  long getTime() {
    return time;
  }

  boolean drivesAppClock() {
    return drivesAppClock;
  }

  void advanceTo(long newTime) {
    time = Math.max(time, newTime);
  }

  /** Schedules action at deadline. nextDeadline maps each deadline to the following one, or to Long.MAX_VALUE after the last. */
  void scheduleTask(long deadline, TaskKind kind, Object owner, Runnable action, LongUnaryOperator nextDeadline) {
    tasks.add(new Task(deadline, kind, taskCount++, owner, action, nextDeadline));
  }

  long getNextDeadline() {
    return tasks.isEmpty() ? Long.MAX_VALUE : tasks.first().deadline();
  }

  /** Reports whether a CRON window is due that runs from the app clock's listeners, among Siddhi's own timers. */
  boolean hasDueWindowTask() {
    return drivesAppClock && getNextDeadline() <= time && tasks.first().kind() == TaskKind.WINDOW;
  }

  void runNextTask() {
    runTask(tasks.first());
  }

  void runDueTask(Object owner) {
    tasks.stream().takeWhile(task -> task.deadline() <= time).filter(task -> task.owner() == owner).findFirst().ifPresent(this::runTask);
  }

  private void runTask(Task task) {
    tasks.remove(task);
    long deadline = task.nextDeadline().applyAsLong(task.deadline());
    if (deadline != Long.MAX_VALUE) {
      tasks.add(new Task(deadline, task.kind(), task.sequenceNumber(), task.owner(), task.action(), task.nextDeadline()));
    }
    try {
      task.action().run();
    } catch (RuntimeException | StackOverflowError e) {
      // In production the exception ends on the task's own thread, and the app continues.
      System.err.println("scheduled task failed: " + e);
    }
  }
}
