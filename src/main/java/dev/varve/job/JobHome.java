package dev.varve.job;

import dev.varve.internal.text.BaseFolder;
import dev.varve.model.InvalidJobException;

/** The name and folder of a job file, from which its paths and table names are completed. */
record JobHome(String job, BaseFolder folder) {

  String fill(String text) {
    return text.replace("{job}", job);
  }

  String name(Setting setting) {
    return fill(setting.text());
  }

  String path(Setting setting) {
    String path = name(setting);
    try {
      return folder.resolve(path);
    } catch (InvalidJobException e) {
      throw setting.problem("is refused. " + e.getMessage());
    }
  }
}
