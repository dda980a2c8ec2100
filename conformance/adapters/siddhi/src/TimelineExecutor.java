import module java.base;

/** Runs delayed tasks on a Timeline: periodic triggers, the playback heartbeat and partition purging. It starts no thread. */
final class TimelineExecutor extends ScheduledThreadPoolExecutor {
  private final Timeline timeline;

  TimelineExecutor(Timeline timeline) {
    super(0);
    this.timeline = timeline;
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable action, long delay, TimeUnit unit) {
    if (delay <= 0) {
      ObserverHooks.reportHang(); // a heartbeat with an idle.time of 0 would repeat at this instant forever
    }
    return scheduleTask(action, unit.toMillis(delay), Timeline.TaskKind.ONE_SHOT, _ -> Long.MAX_VALUE);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(Runnable action, long delay, long period, TimeUnit unit) {
    return scheduleRepeatingTask(action, unit.toMillis(delay), unit.toMillis(period), Timeline.TaskKind.TRIGGER);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(Runnable action, long delay, long period, TimeUnit unit) {
    return scheduleRepeatingTask(action, unit.toMillis(delay), unit.toMillis(period), Timeline.TaskKind.PURGE); // a task takes no virtual time
  }

  private ScheduledFuture<?> scheduleRepeatingTask(Runnable action, long delay, long period, Timeline.TaskKind kind) {
    if (period <= 0) {
      throw new IllegalArgumentException("expected a period above 0, got " + period);
    }
    return scheduleTask(action, delay, kind, deadline -> addSaturating(deadline, period));
  }

  private ScheduledFuture<?> scheduleTask(Runnable action, long delay, Timeline.TaskKind kind, LongUnaryOperator nextDeadline) {
    var future = new CancellableTask();
    timeline.scheduleTask(addSaturating(timeline.getTime(), delay), kind, null, () -> future.runUnlessCancelled(action), nextDeadline);
    return future;
  }

  private static long addSaturating(long time, long duration) {
    return com.google.common.math.LongMath.saturatedAdd(time, duration);
  }

  /** Supports cancellation, which is all that Siddhi uses these futures for. */
  private static final class CancellableTask extends CompletableFuture<Void> implements ScheduledFuture<Void> {
    void runUnlessCancelled(Runnable action) {
      if (!isCancelled()) {
        action.run();
      }
    }

    @Override
    public long getDelay(TimeUnit unit) {
      throw new UnsupportedOperationException("getDelay");
    }

    @Override
    public int compareTo(Delayed other) {
      throw new UnsupportedOperationException("compareTo");
    }
  }
}
