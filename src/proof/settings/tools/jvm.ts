// Maven and Gradle. A Maven profile is left alone, since it is in force only when it is asked for.
import { allowed, type CheckTool, demanded, disarms, filter, lax, limit, strict, threshold } from "../tool.ts";

const OUTSIDE_PROFILES = { except: /^project\.profiles\./ };
const matchProperty = (names: string): string => `(?:^project\\.properties\\.|^-D)(?:${names})$`;
const matchSurefire = (names: string): string =>
  `^project\\.build\\..*maven-surefire-plugin\\.(?:.*\\.)?configuration\\.(?:${names})$`;
const joinPatterns = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"));

export const maven: CheckTool = {
  name: "Maven",
  role: "tests",
  command: /^mvnw?(?=.* (?:test|verify|package|install)(?!\S))/,
  sources: [[{ name: /^pom\.xml$/ }], [{ name: /^maven\.config$/, under: ".mvn" }]],
  optionsIn: /^(?:lines|MAVEN_ARGS|MAVEN_OPTS)$/,
  switches: /^-(?:[BUeo]|ntp|D.*)$/,
  buildKeys:
    /^project\.(?!build\..*(?:surefire|failsafe|jacoco|checkstyle|pmd|spotbugs)-(?:maven-)?plugin\.(?!version$)|properties\.(?:skip|maven\.test\.|test$|groups$|excludedGroups$|surefire\.(?!version)|\w+\.skip$|testFailureIgnore)|build\.testSourceDirectory)/,
  isRecursive: true,
  hasLedger: true,
  rules: [
    disarms(
      joinPatterns(
        matchProperty("skipTests|maven\\.test\\.skip(?:\\.exec)?"),
        matchSurefire("skip|skipTests|skipExec"),
      ),
    ),
    disarms(joinPatterns(matchProperty("maven\\.test\\.failure\\.ignore"), matchSurefire("testFailureIgnore"))),
    disarms(/^(?:-fn|--fail-never)$/),
    filter(
      joinPatterns(
        matchProperty("test|groups|excludedGroups|surefire\\.(?:ex|in)cludes"),
        matchSurefire("test|groups|excludedGroups|excludes\\.exclude|excludesFile"),
        "^-pl$",
      ),
    ),
    filter(joinPatterns(matchSurefire("includes\\.include"), "^project\\.build\\.testSourceDirectory$"), {
      except: /\*\*\/(?:\*|Test\*|\*Tests?)\.\w+$/,
    }),
    filter(/^project\.build\..*maven-surefire-plugin\..*\.phase$/, { except: /=test$/ }),
    filter(/^project\.build\..*\.(?:testExcludes\.\w+|failsafe-plugin\..*\.exclude)$/),
    demanded(/^project\.modules\.module$/, { effect: "fewer-tests" }),
    limit(joinPatterns(matchProperty("surefire\\.rerunFailingTestsCount"), matchSurefire("rerunFailingTestsCount")), 0),
    lax(/(?:^project\.properties\.|^-D)((?:jacoco|checkstyle|pmd|spotbugs)\.skip|skipITs)$/),
    lax(
      /(jacoco|checkstyle|pmd|spotbugs|failsafe)-(?:maven-)?plugin\..*\.(skip|skipTests|skipITs|testFailureIgnore)$/,
      OUTSIDE_PROFILES,
    ),
    strict(/\.(haltOnFailure|failOnViolation|failOnError|failIfNoTests)$/, 1, OUTSIDE_PROFILES),
    threshold(/jacoco-maven-plugin\..*\.limit\.(\w+\.)?minimum$/),
    allowed(/jacoco-maven-plugin\..*\.excludes\.exclude$/, { when: /\.minimum$/ }),
  ],
};

export const gradle: CheckTool = {
  name: "Gradle",
  role: "tests",
  command: /^gradlew?(?=.*[ :](?:test|check|build)(?!\S))/,
  sources: [[{ name: /^build\.gradle(?:\.kts)?$/ }]],
  buildKeys: /^(?!test\.|jacocoTestCoverageVerification\.|(?:checkstyle|pmd|spotbugs|detekt)\.)/,
  isRecursive: true,
  rules: [
    disarms(/^test\.(?:ignoreFailures|setIgnoreFailures)$/, /^true$/),
    disarms(/^test\.(?:enabled|isEnabled|onlyIf\.false)$/, /^(?:false)?$/),
    disarms(/^(?:-x|--exclude-task)$/, /^:?test$/),
    disarms(/^(?:-m|--dry-run|--test-dry-run)$/),
    filter(/^(?:--tests|test\.(?:\w+\.)?(?:ex|in)clude(?!Engines)\w*)$/),
    lax(/^(checkstyle|pmd|spotbugs|detekt)\.(?:isI|i)gnoreFailures$/),
    limit(/^test\.retry\.maxRetries$/, 0),
    threshold(/^jacocoTestCoverageVerification\..*\.minimum$/),
  ],
};
