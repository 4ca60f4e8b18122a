package dev.varve.cli.command;

/**
 * Something that a command takes.
 *
 * @param name without its dashes
 * @param valueName what stands for the value in the help
 */
public record Option(
    Form form, String name, String valueName, String help, boolean needed, boolean repeats) {

  static final Option JOB = operand("JOB", "the dimension's job file");
  static final Option JOBS = operand("JOB", "job files, or folders of them").repeated();
  static final Option JSON = flag("json", "print JSON, one object a line");
  static final Option READER =
      value("option", "NAME=VALUE", "a reader option, such as encoding=windows-1252").repeated();

  enum Form {
    OPERAND,
    FLAG,
    VALUE
  }

  /** A required word that is known by its position. */
  static Option operand(String name, String help) {
    return new Option(Form.OPERAND, name, name, help, true, false);
  }

  static Option flag(String name, String help) {
    return new Option(Form.FLAG, name, "", help, false, false);
  }

  public static Option value(String name, String valueName, String help) {
    return new Option(Form.VALUE, name, valueName, help, false, false);
  }

  Option required() {
    return new Option(form, name, valueName, help, true, repeats);
  }

  Option repeated() {
    return new Option(form, name, valueName, help, needed, true);
  }

  /** The option as it is typed. */
  @Override
  public String toString() {
    return form == Form.OPERAND ? name : "--" + name;
  }
}
