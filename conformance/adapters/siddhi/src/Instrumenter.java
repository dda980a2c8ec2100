import module java.base;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

/** Rewrites a class so that it calls ClockHooks instead of using real time, and reports to ObserverHooks. */
final class Instrumenter {
  private static final ClassDesc CLOCK_HOOKS = ClassDesc.of("ClockHooks");
  private static final ClassDesc OBSERVER_HOOKS = ClassDesc.of("ObserverHooks");
  private static final String CORE = "io/siddhi/core/";
  private static final String TABLE_OPERATORS = CORE + "util/collection/operator/";

  /**
   * Replaces the calls of owner.methodName, in the classes whose name starts with callerPrefix, by calls of a static hook.
   * The hook takes the receiver, if any, as its first parameter.
   */
  private record Redirect(String callerPrefix, String owner, String methodName, ClassDesc hookClass, String hookName) {
    boolean matchesMethod(MemberRefEntry method) {
      return method.name().equalsString(methodName) && method.owner().name().equalsString(owner);
    }
  }

  private static final List<Redirect> REDIRECTS = List.of(
      new Redirect("", "java/lang/System", "currentTimeMillis", CLOCK_HOOKS, "getTime"),
      new Redirect("", "java/util/Calendar", "getInstance", CLOCK_HOOKS, "createCalendar"),
      new Redirect(CORE, "java/util/concurrent/Executors", "newScheduledThreadPool", CLOCK_HOOKS, "createScheduledExecutor"),
      new Redirect(CORE + "aggregation/IncrementalExecutor", "java/util/concurrent/ExecutorService", "execute", CLOCK_HOOKS, "executeSynchronously"),
      new Redirect(CORE, "org/quartz/SchedulerFactory", "getScheduler", CLOCK_HOOKS, "createQuartzScheduler"),
      new Redirect(CORE + "partition/PartitionRuntimeImpl$", CORE + "util/timestamp/TimestampGenerator", "currentTime", CLOCK_HOOKS, "getPurgeTime"),
      new Redirect(CORE + "SiddhiAppRuntimeImpl", "java/lang/Thread", "start", CLOCK_HOOKS, "skipCleanerThread"),
      new Redirect(CORE + "table/holder/ListEventHolder", CORE + "table/holder/ListEventHolder", "add", OBSERVER_HOOKS, "appendRow"),
      new Redirect(CORE + "table/holder/IndexEventHolder", "java/util/Map", "putIfAbsent", OBSERVER_HOOKS, "insertKeyedRow"),
      new Redirect(TABLE_OPERATORS, CORE + "table/holder/IndexedEventHolder", "overwrite", OBSERVER_HOOKS, "overwriteRow"),
      new Redirect(TABLE_OPERATORS, CORE + "table/holder/IndexedEventHolder", "add", OBSERVER_HOOKS, "reinsertRows"),
      new Redirect(TABLE_OPERATORS, CORE + "table/InMemoryCompiledUpdateSet", "getExpressionExecutorMap", OBSERVER_HOOKS, "getAssignments"),
      new Redirect(TABLE_OPERATORS + "Index", CORE + "event/stream/StreamEvent", "setOutputData", OBSERVER_HOOKS, "assignAttribute"),
      new Redirect(TABLE_OPERATORS + "Snapshotable", CORE + "event/stream/StreamEvent", "setOutputData", OBSERVER_HOOKS, "assignAttribute"));

  /** Code that is inserted at the start of a method. */
  private record Prologue(String methodName, Consumer<CodeBuilder> writer) implements CodeTransform {
    @Override
    public void atStart(CodeBuilder code) {
      writer.accept(code);
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      code.with(element);
    }
  }

  private static final Map<String, Prologue> PROLOGUES_BY_CLASS = Map.of(
      CORE + "query/processor/stream/window/CronWindowProcessor",
      new Prologue("init", code -> code.aload(code.receiverSlot()).aload(code.parameterSlot(5)).invokestatic(
          CLOCK_HOOKS, "registerCronWindow", MethodTypeDesc.of(CD_void, CD_Object, ClassDesc.ofInternalName(CORE + "config/SiddhiQueryContext")))),
      CORE + "event/stream/holder/SnapshotableStreamEventQueue",
      new Prologue("getLastEvent", code -> code.aload(code.parameterSlot(0)).invokestatic(
          OBSERVER_HOOKS, "checkAcyclic", MethodTypeDesc.of(CD_void, ClassDesc.ofInternalName(CORE + "event/stream/StreamEvent")))));

  private final ClassFile classFile;

  Instrumenter(ClassLoader loader) {
    classFile = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofResourceParsing(loader).cached()));
  }

  byte[] instrumentClass(byte[] bytes) {
    ClassModel model = classFile.parse(bytes);
    String className = model.thisClass().asInternalName();
    // Two passes, because ClassTransform.andThen would apply the prologue's method filter to both transforms.
    if (PROLOGUES_BY_CLASS.get(className) instanceof Prologue prologue) {
      bytes = classFile.transformClass(
          model, ClassTransform.transformingMethodBodies(method -> method.methodName().equalsString(prologue.methodName()), prologue));
      model = classFile.parse(bytes);
    }
    for (PoolEntry entry : model.constantPool()) {
      if (entry instanceof MemberRefEntry method && (findRedirect(className, method) != null || isCurrentDateConstructor(method))) {
        return classFile.transformClass(model, ClassTransform.transformingMethodBodies((code, element) -> redirectCall(className, code, element)));
      }
    }
    return bytes;
  }

  /** Returns null if no redirect applies. */
  private static Redirect findRedirect(String className, MemberRefEntry method) {
    for (Redirect redirect : REDIRECTS) {
      if (className.startsWith(redirect.callerPrefix()) && redirect.matchesMethod(method)) {
        return redirect;
      }
    }
    return null;
  }

  private static boolean isCurrentDateConstructor(MemberRefEntry method) {
    return method.owner().name().equalsString("java/util/Date") && method.name().equalsString("<init>") && method.type().equalsString("()V");
  }

  private static void redirectCall(String className, CodeBuilder code, CodeElement element) {
    switch (element) {
      case InvokeInstruction call when isCurrentDateConstructor(call.method()) -> code
          .invokestatic(CLOCK_HOOKS, "getTime", MethodTypeDesc.of(CD_long))
          .invokespecial(call.owner().asSymbol(), "<init>", MethodTypeDesc.of(CD_void, CD_long));
      case InvokeInstruction call when findRedirect(className, call.method()) instanceof Redirect redirect -> code.invokestatic(
          redirect.hookClass(), redirect.hookName(),
          call.opcode() == Opcode.INVOKESTATIC ? call.typeSymbol() : call.typeSymbol().insertParameterTypes(0, call.owner().asSymbol()));
      default -> code.with(element);
    }
  }
}
