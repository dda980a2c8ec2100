import module java.base;

import io.siddhi.core.config.SiddhiQueryContext;
import io.siddhi.core.util.timestamp.TimestampGenerator;
import org.quartz.Job;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.Scheduler;
import org.quartz.SchedulerFactory;
import org.quartz.Trigger;

/** The replacements for the system clock and the schedulers, which Instrumenter makes Siddhi call. */
public final class ClockHooks {
  private static volatile Timeline timeline = new Timeline(0, true);

  private ClockHooks() {}

  static void setTimeline(Timeline newTimeline) {
    timeline = newTimeline;
  }

  public static long getTime() {
    return timeline.getTime();
  }

  /** Returns the clock that a check of @purge reads. On the system clock a check runs slightly late, which decides ties. */
  public static long getPurgeTime(TimestampGenerator clock) {
    return clock.currentTime() + (timeline.drivesAppClock() ? 1 : 0);
  }

  public static Calendar createCalendar() {
    return createCalendar(TimeZone.getDefault(), Locale.getDefault());
  }

  public static Calendar createCalendar(TimeZone zone) {
    return createCalendar(zone, Locale.getDefault());
  }

  public static Calendar createCalendar(Locale locale) {
    return createCalendar(TimeZone.getDefault(), locale);
  }

  public static Calendar createCalendar(TimeZone zone, Locale locale) {
    Calendar calendar = Calendar.getInstance(zone, locale);
    calendar.setTimeInMillis(getTime());
    return calendar;
  }

  public static ScheduledExecutorService createScheduledExecutor(int threadCount) {
    return new TimelineExecutor(timeline);
  }

  public static ScheduledExecutorService createScheduledExecutor(int threadCount, ThreadFactory threadFactory) {
    return new TimelineExecutor(timeline);
  }

  /** Stores an aggregation's closed bucket at once. Siddhi stores it on another thread, so a join could miss it. */
  public static void executeSynchronously(ExecutorService executor, Runnable task) {
    task.run();
  }

  /** Omits the thread that stops an app's executors two seconds after its shutdown. They have no threads to stop. */
  public static void skipCleanerThread(Thread cleaner) {}

  /** Adds window to the app clock's listeners, where Siddhi's other timers are registered in the order of the app's text. */
  public static void registerCronWindow(Object window, SiddhiQueryContext context) {
    Timeline appTimeline = timeline;
    if (appTimeline.drivesAppClock()) {
      context.getSiddhiAppContext().getTimestampGenerator().addTimeChangeListener(_ -> appTimeline.runDueTask(window));
    }
  }

  /** Returns a scheduler that implements the methods which Siddhi's CRON window and cron trigger call. */
  public static Scheduler createQuartzScheduler(SchedulerFactory factory) {
    return createProxy(Scheduler.class, (_, method, args) -> switch (method.getName()) {
      case "checkExists", "deleteJob" -> false;
      case "start" -> null;
      case "scheduleJob" -> scheduleQuartzJob((JobDetail) args[0], (Trigger) args[1]);
      default -> throw new UnsupportedOperationException("org.quartz.Scheduler." + method.getName());
    });
  }

  private static Date scheduleQuartzJob(JobDetail detail, Trigger trigger) throws Exception {
    var expression = new org.quartz.CronExpression(((org.quartz.CronTrigger) trigger).getCronExpression());
    LongUnaryOperator nextDeadline = time -> expression.getTimeAfter(new Date(time)) instanceof Date next ? next.getTime() : Long.MAX_VALUE;
    Job job = detail.getJobClass().getConstructor().newInstance();
    JobExecutionContext context = createProxy(JobExecutionContext.class, (_, _, _) -> detail); // Siddhi calls only getJobDetail
    Runnable action = () -> {
      try {
        job.execute(context);
      } catch (JobExecutionException e) {
        throw new IllegalStateException(e);
      }
    };
    Object window = detail.getJobDataMap().get("windowProcessor");
    long deadline = nextDeadline.applyAsLong(getTime() - 1); // the start time itself can match
    timeline.scheduleTask(deadline, window == null ? Timeline.TaskKind.TRIGGER : Timeline.TaskKind.WINDOW, window, action, nextDeadline);
    return new Date(deadline);
  }

  private static <T> T createProxy(Class<T> type, InvocationHandler handler) {
    return type.cast(java.lang.reflect.Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
