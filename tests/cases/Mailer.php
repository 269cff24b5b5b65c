<?php
namespace Shop\Mail;

class Mailer
{
    /** Sends one message. */
    public function send(string $to, array $lines = []): bool
    {
        $body = implode("\n", $lines) . '}';  # a brace in a string
        return $this->transport->deliver($to, $body);
    }

    private static function address(string $name): string
    {
        $clean = strtolower(trim($name));
        return $clean . '@shop.example';
    }
}
