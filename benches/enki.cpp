// Steps Enki's Khepera among ten round obstacles, and prints the robot steps a second.
#include <enki/PhysicalEngine.h>
#include <enki/robots/khepera/Khepera.h>

#include <chrono>
#include <cstdio>
#include <random>

int main() {
    const int episodes = 150, steps = 1500;
    std::mt19937 random(1);
    auto between = [&](double low, double high) { return std::uniform_real_distribution<>(low, high)(random); };
    const auto started = std::chrono::steady_clock::now();
    for (int episode = 0; episode < episodes; episode++) {
        Enki::World world(100, 100);  // centimetres
        for (int i = 0; i < 10; i++) {
            auto *disc = new Enki::PhysicalObject;
            disc->setCylindric(between(2, 4), 5, -1);
            disc->pos = Enki::Point(between(5, 95), between(5, 95));
            world.addObject(disc);
        }
        auto *robot = new Enki::Khepera;
        robot->pos = Enki::Point(between(5, 95), between(5, 95));
        world.addObject(robot);
        for (int step = 0; step < steps; step++) {
            // It drives straight and turns now and then. No network is run.
            robot->leftSpeed = 7.5;
            robot->rightSpeed = step % 40 < 6 ? -7.5 : 7.5;
            world.step(0.1);
        }
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
    std::printf("%f\n", episodes * steps / seconds.count());
}
