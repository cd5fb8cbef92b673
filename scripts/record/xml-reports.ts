// Remakes the recordings of the runners that report only in XML.
//
//     deno run -A scripts/record/xml-reports.ts [jvm] [rust] [php] [cpp] [dotnet]
//
// It needs a JDK 17 with Maven and Gradle, Rust with cargo-nextest, and Debian 12's phpunit, cmake, libgtest-dev,
// mono-mcs, libnunit-cil-dev and nunit-console.
import { recordProjects } from "./recorder.ts";

/** Surefire lists every system property of the machine. */
function surefire(testClass: string, file: string): string {
  return `sed '/<property /d' target/surefire-reports/TEST-shop.${testClass}.xml > $OUT/${file}`;
}

recordProjects({
  jvm: {
    install: "mvn --batch-mode --quiet test-compile dependency:copy-dependencies",
    commands: [
      "mvn --batch-mode --quiet test",
      surefire("CartTest", "surefire.xml"),
      surefire("OrdersTest", "surefire-before-all.xml"),
      "java -cp 'target/classes:target/test-classes:target/dependency/*' org.testng.TestNG -testclass shop.TillCheck",
      "cp test-output/testng-results.xml $OUT/testng.xml",
      "gradle --no-daemon --offline --quiet test",
      "cp build/test-results/test/TEST-shop.CartTest.xml $OUT/gradle.xml",
    ],
  },
  rust: { commands: ["cargo nextest run", "cp target/nextest/default/junit.xml $OUT/nextest.xml"] },
  php: { commands: ["phpunit --bootstrap src/Cart.php --log-junit $OUT/phpunit.xml tests"] },
  cpp: {
    install: "cmake -B build && cmake --build build",
    commands: [
      "build/cart_test --gtest_output=xml:$OUT/googletest.xml",
      "ctest --test-dir build --output-junit $OUT/ctest.xml",
    ],
  },
  dotnet: {
    install: "mcs -debug -target:library -pkg:nunit CartTests.cs",
    commands: ["nunit-console -result=$OUT/nunit2.xml CartTests.dll"],
  },
});
