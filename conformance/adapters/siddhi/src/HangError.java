/** Thrown in place of an infinite loop that Siddhi is about to enter. */
final class HangError extends Error {
  HangError() {
    super("Siddhi enters an infinite loop");
  }
}
