package dev.pvcsync.cli.options;

import com.google.gson.GsonBuilder;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The form in which {@code plan} and {@code status} print their result. */
public final class OutputOptions {
  enum Form {
    TEXT,
    JSON
  }

  @Option(
      names = {"-o", "--output"},
      paramLabel = "text|json",
      defaultValue = "text",
      description = "Form of the output.")
  Form form = Form.TEXT;

  /** The result as JSON, or else its text. */
  public String format(Object result, Supplier<String> text) {
    return form == Form.JSON
        ? new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(result) + "\n"
        : text.get();
  }
}
